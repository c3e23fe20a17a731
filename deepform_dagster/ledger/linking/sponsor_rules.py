"""The few decisions about a pair of sponsors' names that are not left to the model."""

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.ledger.linking.linker import Features
from deepform_dagster.ledger.linking.people import Likeness
from deepform_dagster.ledger.linking.sponsor_features import NO_OFFICE, PRESIDENT
from deepform_dagster.ledger.linking.sponsor_names import Campaign

_CLEAR_SHARE = 0.7
_LIKELY = 0.1


def overrule(features: Features, chances: NDArray[np.float64]) -> NDArray[np.float64]:
    are_two = _are_two_people(features) | _are_two_groups(features)
    is_one_group = (features["edits"] == 0) & (features["later_campaign"] < Campaign.HINTED)
    is_one_group &= np.isnan(features["activity"])  # among the names being linked
    is_one = _is_official(features) | is_one_group | _is_only_contender(features)
    return np.select([features["shorter_letters"] == 0, is_one, are_two], [0, 1, 0], chances)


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


def _is_only_contender(features: Features) -> NDArray[np.bool_]:
    """DOE FOR PRESIDENT, where one Doe is in earnest. For other offices there are too many."""
    is_surname = (features["later_office"] == PRESIDENT) & (features["only_name_is"] >= 2)
    is_alone = (features["activity"] >= 1) & (features["registered_share"] >= _CLEAR_SHARE)
    return np.asarray(is_surname & is_alone & (features["could_be"] == 1))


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
    return np.asarray((is_named | is_initials) & ((features["activity"] >= _LIKELY) | is_in_full))
