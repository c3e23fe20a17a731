"""The few decisions about a pair of sponsors' names that are not left to the model."""

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.ledger.linking.linker import Features
from deepform_dagster.ledger.linking.people import Likeness
from deepform_dagster.ledger.linking.sponsor_features import CONGRESS, NO_OFFICE, PRESIDENT
from deepform_dagster.ledger.linking.sponsor_names import Campaign
from deepform_dagster.ledger.linking.sponsor_rivals import LIKELY

_CLEAR_SHARE = 0.7
_RARE_SURNAME = 4  # uses among all names


def overrule(features: Features, chances: NDArray[np.float64]) -> NDArray[np.float64]:
    are_two = _are_two_people(features) | _are_two_groups(features)
    is_one = _is_official(features) | _is_same_wording(features) | _is_only_contender(features)
    is_one |= (
        _is_only_namesake(features) | _is_abbreviated(features) | _is_in_same_district(features)
    )
    is_one |= (features["_contracted"] == 1) | _is_for_their_state(features)
    is_one |= _is_rare_full_name(features)
    is_never = (features["shorter_letters"] == 0) | (features["_aired_apart"] == 1)
    is_never |= _is_outdone(features)
    return np.select([features["_is_exact"] == 1, is_never, is_one, are_two], [1, 0, 1, 0], chances)


def _is_same_wording(features: Features) -> NDArray[np.bool_]:
    """Among the names being linked. Where a candidate's two aired far apart, clustering decides."""
    is_same_person = (features["whole_alike"] == 1) & (features["could_be"] == 1)
    is_whole = (features["later_campaign"] < Campaign.HINTED) | is_same_person
    return np.asarray((features["edits"] == 0) & is_whole & np.isnan(features["activity"]))


def _is_outdone(features: Features) -> NDArray[np.bool_]:
    """A group's committee of a like name, where the name is exactly another's or a campaign's."""
    is_near = ~np.isnan(features["activity"]) & (features["same_name_share"] == 0)
    is_near &= features["earlier_campaign"] < Campaign.SURE
    is_taken = (features["registered_same_name"] > 0) & (features["later_words"] > 1)
    is_campaign = (features["later_office"] != NO_OFFICE) & (features["edits"] > 2)
    is_anothers = (features["_is_anothers"] == 1) & ~_is_same_wording(features)
    return np.asarray(is_anothers | (is_near & (is_taken | is_campaign)))


def _is_abbreviated(features: Features) -> NDArray[np.bool_]:
    """A group's name of three words or more, some of them shortened by more than a plural's S."""
    is_group = np.fmax(features["earlier_campaign"], features["later_campaign"]) < Campaign.SURE
    is_long = (features["later_words"] + features["later_says_pac"] > 2) & (
        features["later_extra"] < features["later_words"]
    )
    is_shortened = (features["abridged"] == 1) & (features["_fewest_dropped"] > 1)
    is_person = (features["given_likeness"] > Likeness.DIFFERENT) & (
        features["later_is_given"] == 1
    )
    return np.asarray(is_group & is_long & is_shortened & ~is_person)


def _is_in_same_district(features: Features) -> NDArray[np.bool_]:
    """One surname and a like given name in one congressional race: a nickname that no list has."""
    is_same_race = (features["same_district"] == 1) & (features["later_office"] == CONGRESS)
    is_same_race &= (features["_both_placed"] == 1) & (features["activity"] >= LIKELY)
    return np.asarray(
        is_same_race & (features["last_edits"] == 0) & (features["given_alike"] > 0.6)
    )


def _are_two_groups(features: Features) -> NDArray[np.bool_]:
    """Each has a word of its own, which no slip, abbreviation or clipping explains.

    Between a group and a candidate's campaign, a word on either side is enough.
    """
    least, most = np.sort([features["earlier_campaign"], features["later_campaign"]], axis=0)
    fewest, extras = np.sort([features["earlier_extra"], features["later_extra"]], axis=0)
    differ = np.where(most < Campaign.SURE, fewest > 0, (least == Campaign.GROUP) & (extras > 0))
    is_explained = features["could_be"] + features["abridged"] + features["shared_start"] > 0
    is_slip = np.fmin(features["edits"], features["extras_edits"]) <= 2
    return np.asarray(differ & ~is_explained & ~is_slip)


def _are_two_people(features: Features) -> NDArray[np.bool_]:
    differ = (features["given_likeness"] == Likeness.DIFFERENT) & (features["given_edits"] > 2)
    differ |= features["given_likeness"] == Likeness.CONTRARY
    is_rearranged = (features["middle_as_given"] > Likeness.DIFFERENT) | (
        features["whole_alike"] == 1
    )
    return np.asarray(differ & ~is_rearranged)


def _is_only_name(features: Features) -> NDArray[np.bool_]:
    """The later name is just the earlier's surname, or a would-be president's given name."""
    return np.asarray(features["only_name_is"] >= 2 - (features["later_office"] == PRESIDENT))


def _is_only_contender(features: Features) -> NDArray[np.bool_]:
    """DOE 2020, DOE FOR PRESIDENT or a placed DOE FOR SENATE, where one Doe is in earnest."""
    is_placed = (features["_both_placed"] == 1) | (features["later_office"] == PRESIDENT)
    is_in_race = is_placed & (features["office_alike"] == 2)
    is_in_race |= (features["same_year"] == 1) & (features["last_uses"] <= _RARE_SURNAME)
    is_in_race &= features["could_be"] == 1
    is_of_year = (features["_both_dated"] == 1) & (features["later_office"] >= CONGRESS)
    is_running = (features["activity"] >= 0.5) | (is_of_year & (features["activity"] > 0))
    is_alone = features["registered_share"] >= _CLEAR_SHARE
    is_in_full = (features["given_likeness"] >= Likeness.NICKNAME) & (
        features["registered_share"] > 0.5
    )
    return np.asarray(is_in_race & is_running & (is_in_full | (is_alone & _is_only_name(features))))


def _is_only_namesake(features: Features) -> NDArray[np.bool_]:
    """DOE FOR SHERIFF, where one Doe's full name aired for that office in that place and year."""
    is_surname = _is_only_name(features) & (features["earlier_given_length"] > 0)
    is_placed = (features["_both_placed"] == 1) | (features["later_office"] == PRESIDENT)
    is_same_race = is_placed & (features["office_alike"] == 2)
    is_alone = (features["namesakes"] == 1) & ~(features["registered_rivals"] > 0)
    return np.asarray(is_surname & is_same_race & is_alone & (features["could_be"] == 1))


def _is_for_their_state(features: Features) -> NDArray[np.bool_]:
    """JANE FOR OHIO or DOE FOR OHIO, where one such name aired in full for a high office there."""
    is_part = (features["only_name_is"] > 0) & (features["earlier_given_length"] > 1)
    is_part &= (features["_later_has_state"] == 1) & (features["later_office"] == NO_OFFICE)
    is_there = (features["_both_placed"] == 1) | (features["state_alike"] == 2)
    is_there &= (features["_earlier_is_statewide"] == 1) & np.isnan(features["activity"])
    is_alone = (features["namesakes"] == 1) & ~(features["registered_rivals"] > 0)
    return np.asarray(is_part & is_there & is_alone & (features["could_be"] == 1))


def _is_rare_full_name(features: Features) -> NDArray[np.bool_]:
    """A running candidate's uncommon name with no office, on the air in their state and year."""
    is_named = (features["whole_alike"] == 1) & (features["last_uses"] <= _RARE_SURNAME)
    is_named &= (features["could_be"] == 1) & (features["later_office"] == NO_OFFICE)
    is_there = (features["_both_placed"] == 1) & (features["_both_dated"] == 1)
    is_running = (features["activity"] >= 0.5) & (features["earlier_office"] == CONGRESS)
    is_alone = features["registered_share"] >= _CLEAR_SHARE
    return np.asarray(
        is_named & is_there & is_running & is_alone & (features["later_says_pac"] == 0)
    )


def _is_official(features: Features) -> NDArray[np.bool_]:
    """A likely advertiser's registered name, or its acronym with no one else claiming that.

    DOE FOR CONGRESS is not enough where other Does are running: stations write that for any.
    A long name in full is enough even for a committee that seldom advertises.
    """
    is_alone = features["registered_share"] >= _CLEAR_SHARE
    is_distinctive = is_alone | (features["later_office"] == NO_OFFICE)
    is_named = (features["same_name_share"] >= _CLEAR_SHARE) & is_distinctive
    is_initials = (features["acronym"] % 2 == 1) & (features["earlier_words"] == 1) & is_alone
    is_initials &= (
        (features["activity"] >= 0.5)
        & (features["claimants"] == 1)
        & (features["earlier_says_pac"] == 0)
    )
    is_in_full = (features["earlier_words"] > 2) & (features["later_office"] == NO_OFFICE)
    is_in_full &= features["earlier_says_pac"] == features["later_says_pac"]
    return np.asarray((is_named | is_initials) & ((features["activity"] >= LIKELY) | is_in_full))
