"""The few decisions about a pair of sponsors' names that are not left to the model."""

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.ledger.linking.linker import Features
from deepform_dagster.ledger.linking.people import Likeness
from deepform_dagster.ledger.linking.sponsor_names import Campaign

_CLEAR_SHARE = 0.7
_LIKELY = 0.1


def overrule(features: Features, chances: NDArray[np.float64]) -> NDArray[np.float64]:
    are_two = _are_two_people(features) | _are_two_groups(features)
    is_one_group = (features["edits"] == 0) & (features["later_campaign"] < Campaign.HINTED)
    is_one_group &= np.isnan(features["activity"])  # among the names being linked
    ruled = np.where(_is_official(features) | is_one_group, 1, np.where(are_two, 0, chances))
    return np.where(features["shorter_letters"] > 0, ruled, 0)


def _are_two_groups(features: Features) -> NDArray[np.bool_]:
    """Each has a word of its own, which no slip, abbreviation or clipping explains."""
    are_groups = (
        np.maximum(features["earlier_campaign"], features["later_campaign"]) < Campaign.SURE
    )
    differ = np.minimum(features["earlier_extra"], features["later_extra"]) > 0
    is_explained = features["could_be"] + features["abridged"] + features["shared_start"] > 0
    is_slip = np.minimum(features["edits"], features["extras_edits"]) <= 2
    return np.asarray(are_groups & differ & ~is_explained & ~is_slip)


def _are_two_people(features: Features) -> NDArray[np.bool_]:
    are_known = features["earlier_is_given"] + features["later_is_given"] == 2
    differ = (features["given_likeness"] == Likeness.DIFFERENT) & (features["given_edits"] > 1)
    is_rearranged = (features["middle_as_given"] > Likeness.DIFFERENT) | (
        features["whole_alike"] == 1
    )
    return np.asarray(are_known & differ & ~is_rearranged)


def _is_official(features: Features) -> NDArray[np.bool_]:
    """A likely advertiser's registered name, or its acronym with no one else claiming that.

    DOE FOR CONGRESS is not enough where other Does are running: stations write that for any.
    """
    is_alone = features["registered_share"] >= _CLEAR_SHARE
    is_distinctive = is_alone | (features["later_office"] == 0)
    is_named = (features["same_name_share"] >= _CLEAR_SHARE) & is_distinctive
    is_initials = (features["acronym"] % 2 == 1) & (features["earlier_words"] == 1) & is_alone
    is_initials &= (
        (features["activity"] >= 0.5)
        & (features["claimants"] == 1)
        & (features["earlier_says_pac"] == 0)
    )
    return np.asarray((is_named | is_initials) & (features["activity"] >= _LIKELY))
