import dagster as dg

from deepform_dagster.orchestration.event_log import OpenEventLog, settings_for_command


def test_dagsters_own_log_reads_what_the_command_wrote(tmp_path):
    (tmp_path / "dagster.yaml").touch()
    number = dg.asset(lambda: dg.MaterializeResult(metadata={"n": 1}), name="number")
    with dg.DagsterInstance.local_temp(str(tmp_path), settings_for_command(tmp_path)) as ours:
        assert isinstance(ours.event_log_storage, OpenEventLog)
        runs = [dg.materialize([number], instance=ours).run_id for _ in range(2)]
        written = [ours.all_logs(run) for run in runs]
    with dg.DagsterInstance.local_temp(str(tmp_path)) as theirs:
        assert [theirs.all_logs(run) for run in runs] == written
        assert theirs.get_latest_materialization_event(number.key).run_id == runs[1]


def test_a_storage_that_the_user_chose_is_kept(tmp_path):
    (tmp_path / "dagster.yaml").write_text("storage: {sqlite: {base_dir: elsewhere}}")
    assert settings_for_command(tmp_path) == {}
