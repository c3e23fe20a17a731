"""The trade's vocabulary, grouped into concepts.

Models see concepts and not words, so what they learn from one wording of a caption holds for the
others, and they cannot memorize a sponsor's name. `a_b` is the two words "a b".
"""

import re
from functools import lru_cache

from deepform_dagster.vocabulary import WORDS, respelled

CAPTIONS = {
    "advertiser": "advertiser adv advt advertisers client sponsor account_name customer "
    "sponsored_by paid_by behalf_of used_by furnished_by committee_name authorized_committee",
    "candidate": "candidate_name of_candidate",
    "agency": "agency agy agcy buying_agency ad_agency buying_service media_buyer",
    "addressee": "bill_to billed_to sold_to mail_to credit_to billing_address invoice_to between",
    "remit": "remit remittance payment_to payable_to pay_to",
    "name": "name",
    "station": WORDS["station"] + " call_letters call_sign",
    "channel": WORDS["system"] + " channel ch network",
    "market": "market mkt dma",
    "contract": "contract con cont ctr agreement confirmation conf",
    "order": "order orders ord insertion proposal booking buy_id buy_# buy_no io",
    "invoice": "invoice inv bill_# bill_no bill_number statement",
    "memo": "credit_memo credit_memorandum credit_note credit_adjustment credit_no credit_# "
    "rebate_notice memo",
    "credit": "credit credits adjustment adj rebate refund",
    "linked": "alt alt_order alternate alternate_order external ext external_order customer_order",
    "rep": "rep rep_order rep_contract headline hdln hl national_order",
    "traffic": "traffic trf traffic_order station_order station_contract",
    "number": WORDS["number"] + " id",
    "estimate": "estimate est cpe",
    "code": "code codes ref reference deal dare idb transaction external_id "
    "agency_order agy_order e_order buyer_order advertiser_id agency_id client_id "
    "advertiser_code advertiser_ref advertiser_external agency_code agency_ref agency_external "
    "client_code product_code account_# account_no account_number customer_# customer_id po_#",
    "revision": "rev revision revised version ver mod modified amendment changes changed update "
    "updated",
    "original": "original entered created entry ordered",
    "print": "print printed run_on generated gen issued as_of",
    "date": "date dt dated",
    "dates": "dates range",
    "flight": "flight schedule sched campaign_dates air_dates run_dates order_dates "
    "contract_dates contract_period order_period order_term",
    "period": "period cycle",
    "month": "month monthly",
    "start": WORDS["start"] + " first_air",
    "end": WORDS["end"] + " last_air",
    "week": WORDS["week"],
    "gross": "gross",
    "net": "net",
    "total": WORDS["total"],
    "grand": "grand",
    "subtotal": "subtotal sub_total",
    "amount": f"{WORDS['amount']} {WORDS['price']}",
    "due": "due balance pay owed",
    "commission": WORDS["commission"] + " agency_commission agency_discount agency_comm less",
    "tax": "tax taxes",
    "payment": "payment paid prepaid prepayment deposit check",
    "card": "card credit_card surcharge",
    "rate": WORDS["rate"] + " unit",
    "spots": WORDS["spots"],
    "rating": WORDS["rating"] + " share budget survey nielsen",
    "audience": "demo demos demographic",
    "product": "product prod brand title description desc campaign",
    "person": "salesperson executive exec slsp ae contact attn attention rep_name "
    "entered_by requested_by salesrep seller",
    "buyer": "buyer assistant coordinator",
    "office": "office region",
    "billing": "billing bill billed",
    "phone": "phone fax tel ph fx main",
    "page": "page pg",
    "other_caption": f"{WORDS['remark']} type types status terms priority calendar separation "
    "handling package revenue service category class sales account acct "
    "special last credit_status credit_limit credit_risk approved_by",
    "schedule_column": f"{WORDS['line']} {WORDS['program']} {WORDS['length']} "
    "days day time isci daypart weekdays air",
}
# Words of names and addresses.
NAME_WORDS = {
    "politics": "pac committee congress senate sen president pres governor mayor judge sheriff "
    "assembly house council attorney commissioner democrat democratic dem republican elect "
    "friends citizens action fund america american americans association coalition alliance "
    "party voters majority pol iss poli foundation",
    "agency_trade": "media strategies strategy strategic communications advertising placement "
    "consulting marketing creative partners productions",
    "company": "inc llc ltd corp co group associates company lp",
    "broadcaster": "television broadcasting broadcast tv nbc cbs abc fox cw",
    "for": "for",
    "and": "and &",
    "political": "political candidate issue",
    "direct": "direct none house_account",
    "street": "street st ave avenue road rd blvd drive dr suite ste floor box lane way pkwy nw",
}
# Words that tell kinds of document apart.
PAGE_WORDS = {
    "affidavit": "affidavit warrant notarized aired reconciliation duplicate official",
    "rep_firm": "buylines buyline worksheet highlighting rep_firm representative competitive",
    "makegood": "makegood makegoods make_good preempted preemption",
    "offer": "makegood_offer offer offered missed",
    "form": "nab pb form checklist disclosure certification questionnaire supplement record_of",
    "receipt": "receipt received payments amount_paid",
    "oath": "hereby certify undersigned authorized signature signed signing treasurer sworn",
    "election": "election qualified federal legislative importance primary officers directors",
    "request": "request requested inspection inquiry disposition rejected",
    "legal": "shall liability liable indemnify hereunder herein thereof breach termination "
    "conditions",
    "letter": "dear sincerely regards subject sent thanks thank cc",
    "prose": "the of that is be by this with any or",
    "acceptance": "accepted acceptance acknowledgment discriminate discrimination",
    "continued": "continued",
}
CONCEPTS = CAPTIONS | NAME_WORDS | PAGE_WORDS
BIT = {concept: 1 << index for index, concept in enumerate(CONCEPTS)}
_CAPTION_BITS = (1 << len(CAPTIONS)) - 1
_BIT_OF_TERM = {term: BIT[concept] for concept, terms in CONCEPTS.items() for term in terms.split()}
_LONG_WORDS = [term for term in _BIT_OF_TERM if len(term) >= 5 and "_" not in term]
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[#&]|\$(?!\d)")


def bits(*concepts: str) -> int:
    return sum(BIT[concept] for concept in concepts)


@lru_cache(maxsize=65536)
def concepts_in(text: str, is_ocr: bool) -> tuple[int, float]:
    """The concepts named, as bits, and the share of the words that belong in captions."""
    words = [piece.lower() for piece in _PIECE.findall(text)]
    if is_ocr:
        words = [_respelled(word) for word in words]
    found = caption_words = index = 0
    while index < len(words):
        bit = _BIT_OF_TERM.get("_".join(words[index : index + 2]), 0)
        length = min(2, len(words) - index) if bit else 1
        bit = bit or _BIT_OF_TERM.get(words[index], 0)
        found |= bit
        caption_words += length if bit & _CAPTION_BITS else 0
        index += length
    return found, caption_words / max(len(words), 1)


@lru_cache(maxsize=65536)
def _respelled(word: str) -> str:
    return respelled(word, _LONG_WORDS)
