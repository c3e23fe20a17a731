"""The names of the features that models of the first format were stored without, in their order."""

from deepform_dagster.schema.fields import TYPE_OF_FIELD

_TRAITS = """
    advertiser candidate agency addressee remit name station channel market contract order invoice
    memo credit linked rep traffic number estimate code revision original print date dates flight
    period month start end week gross net total grand subtotal amount due commission tax payment
    card rate spots rating audience product person buyer office billing phone page other_caption
    schedule_column politics agency_trade company broadcaster for and political direct street
    {} is_phone is_address is_time is_caption is_text has_colon has_date has_two_dates has_amount
    has_identifier starts_with_call_sign is_upper has_slashes is_unfinished"""
_PAGE_WORDS = """affidavit rep_firm makegood offer form receipt oath election request legal letter
    prose acceptance continued"""
_SLOTS = """own left above right below second_left second_above left_of_above left_of_below
    row_caption column_caption caption"""
_PLACE = """x y width height sheet sheets_after left_gap right_gap row_caption_gap above_drop
    above_indent below_drop below_indent column_caption_drop caption_drop"""
_LINE_TRAITS = """is_caption is_text is_address is_unfinished has_identifier has_colon street person
    buyer politics company agency_trade is_upper"""
_OF_TYPE = {
    "amount": """sign share_of_largest larger_count has_cents net_is_printed gross_is_printed
        commission_is_printed is_commission is_sum""",
    "date": "is_second is_first days_after_left days_before_right rank rank_from_last is_far_off",
    "identifier": """is_digits starts_with_zero starts_with_letter has_suffix is_base slash_before
        slash_after in_brackets""",
    "name": """cell_count word_count uncapitalized is_capitalized is_balanced last_length
        continues_above runs_into_value is_continued line_drop following_drop last_gap
        following_gap""",
    "station": """is_k_or_w is_letters is_joined bracket_before bracket_after times_printed
        share_of_most is_bracketed_somewhere is_subchannel follows_call_sign""",
    "revision": "value slash_before",
}
_RELATION = """is_next_number ends_numbering expects_more same_count same_texts same_identifiers
    same_captioned same_first new_identifiers new_captioned same_shape scale same_reader"""


def ranker_columns(field: str) -> tuple[str, ...]:
    value_type = TYPE_OF_FIELD[field]
    columns = (
        *_pairs(_SLOTS, _TRAITS.format("prose")),
        *_PLACE.split(),
        *_pairs("advertiser agency addressee remit gross total", "across down"),
        *_pairs("kind", "contract rep_order invoice credit_memo disclosure other"),
        *_pairs("document", "flight gross contract order revision"),
        *("text_before", "text_after", "key_length", "is_trimmed", "copies", "copies_a_page"),
        *_OF_TYPE.get(value_type, "").split(),
    )
    lines = _pairs("last left_of_last following left_of_following", _LINE_TRAITS)
    return columns + lines if value_type == "name" else columns


def splitter_columns(booster: str) -> tuple[str, ...]:
    traits = _TRAITS.format(_PAGE_WORDS)
    page = (
        *_pairs("count captions top titles letterhead large", traits),
        *("page_number", "has_more_pages", "words", "words_a_cell"),
    )
    return page if booster == "kind" else (*_RELATION.split(), *page, *_pairs("before", traits))


def _pairs(firsts: str, seconds: str) -> tuple[str, ...]:
    return tuple(f"{first}.{second}" for first in firsts.split() for second in seconds.split())
