"""What a source says about its files, before any of them is downloaded."""

from deepform_dagster.schema.table import Column, Table

FCC_COLUMNS = (
    Column("call_sign", "text", "The station, or cable operator, whose public file holds it."),
    Column("facility_id", "text", "The FCC's id of that station or cable system."),
    Column("service", "text", "`TV` or `CABLE`."),
    Column("market", "text", "The station's Nielsen market."),
    Column("network", "text", "The station's network affiliation."),
    Column("folder_path", "text", "The file's folder in the station's public file."),
    Column("folder_year", "integer", "The year in the folder path."),
    Column("category", "text", "From the folder path: `Federal`, `State`, `Local` and so on."),
    Column("office", "text", "From the folder path: the office sought, where it is given."),
    Column("buyer", "text", "From the folder path: the station's name for the buyer."),
    Column("uploaded_at", "datetime", "When it was uploaded. Blank on later events."),
    Column("changed_at", "datetime", "When it was last uploaded, moved, renamed or withdrawn."),
)

LISTING = Table(
    "listing",
    "One row per file that a source holds or has withdrawn.",
    (
        Column("key", "text", "Names the file among all sources. `file_id` derives from it."),
        Column("version", "text", "Changes when the file's content may have changed."),
        Column("source", "text", "The path or URL that the file comes from."),
        Column("file_name", "text", "The file's name, with its extension."),
        Column("availability", "text", "`available`, `withdrawn` or `unsupported` (not a PDF)."),
        *FCC_COLUMNS,
    ),
)
