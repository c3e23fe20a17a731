"""The trade's vocabulary, grouped into concepts.

Models see concepts and not words, so what they learn from one wording of a caption holds for the
others, and they cannot memorize a sponsor's name. `a_b` is the two words "a b", and a term may
belong to several concepts. Stored models know concepts by name, so none is renamed or removed.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from deepform_dagster.vocabulary import WORDS, respelled

CAPTIONS = {
    "advertiser": "advertiser adv advt advertisers client sponsor account_name customer "
    "advr account_of bill_for purchased_by prepared_for ordered_for "
    "sponsored_by paid_by behalf_of used_by furnished_by committee_name authorized_committee",
    "candidate": "candidate_name of_candidate",
    "agency": "agency agy agcy agncy agent buying_agency ad_agency buying_service media_buyer",
    "addressee": "bill_to billed_to sold_to mail_to credit_to billing_address invoice_to between "
    "send_billing send_invoices invoices_to payer",
    "remit": "remit remittance payment_to payable_to pay_to",
    "name": "name",
    "station": WORDS["station"] + " call_letters call_sign affiliate",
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
    "estimate": "estimate est cpe c_p p_e",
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
    "flight": "flight flights flt schedule sched campaign_dates air_dates run_dates order_dates "
    "contract_dates contract_period order_period order_term runs on_air air_period",
    "period": "period cycle",
    "month": "month monthly",
    "start": WORDS["start"] + " first_air first_broadcast first_run",
    "end": WORDS["end"] + " last_air last_broadcast last_run",
    "week": WORDS["week"],
    "gross": "gross",
    "net": "net",
    "total": WORDS["total"] + " current_charges new_charges this_invoice",
    "grand": "grand",
    "subtotal": "subtotal sub_total",
    "amount": f"{WORDS['amount']} {WORDS['price']}",
    "due": "due balance pay owed",
    "commission": WORDS["commission"] + " agency_commission agency_discount agency_comm less "
    "discounts disc commissions",
    "tax": "tax taxes",
    "payment": "payment paid prepaid prepayment prepayments deposit check",
    "card": "card credit_card surcharge",
    "rate": WORDS["rate"] + " unit",
    "spots": WORDS["spots"],
    "rating": WORDS["rating"] + " share budget survey nielsen",
    "audience": "demo demos demographic",
    "product": "product prod prdct pdt brand title description desc descrp campaign promotion",
    "person": "salesperson executive exec slsp ae contact attn attention rep_name "
    "entered_by requested_by salesrep seller sales_rep account_rep acct_rep consultant prsn "
    "created_by updated_by printed_by prepared_by sold_by salesman planner",
    "buyer": "buyer byr assistant coordinator",
    "office": "office region",
    "billing": "billing bill billed",
    "phone": "phone telephone fax tel ph fx main",
    "page": "page pg",
    "other_caption": f"{WORDS['remark']} type types status terms priority calendar separation "
    "handling package revenue service category class sales account acct "
    "special last credit_status credit_limit credit_risk approved_by",
    "schedule_column": f"{WORDS['line']} {WORDS['program']} {WORDS['length']} "
    "days day time isci daypart weekdays air",
    # Finer shades of the concepts above, and captions that only some systems print.
    "account": "account acct customer",
    "product_line": "product prod prdct pdt",
    "brand": "brand",
    "description": "description desc descrp title",
    "vendor": "vendor",
    "syscode": "syscode syscodes sys sys_code system_code headend system",
    "zone": "zone zones geo",
    "deal": "deal proposal booking",
    "buyers_number": "agency_order agy_order e_order buyer_order po po_# purchase_order p_o",
    "address": "address addr zip email e_mail city_state",
    "terms": "terms",
    "other_money": "dropped misc trade ntr digital barter production finance previous prior "
    "aging current past_due forward unpaid",
    "heading": "information info details detail summary overview",
}
# Words of names and addresses.
NAME_WORDS = {
    "politics": "pac committee congress senate sen president pres governor mayor judge sheriff "
    "assembly house council attorney commissioner democrat democratic dem republican elect "
    "friends citizens action fund america american americans association coalition alliance "
    "party voters majority pol iss poli foundation senator senatorial congressional reelect "
    "representative clerk auditor assessor coroner constable supervisor trustee legislature "
    "delegate justice court magistrate alderman prosecutor jailer district county vote votes "
    "prop proposition measure victory gop democrats republicans leadership families people "
    "taxpayers league union campaign_committee school_board yes_on no_on state_rep protect",
    "agency_trade": "media strategies strategy strategic communications advertising placement "
    "consulting marketing creative partners productions consultants buying promotions relations "
    "services solutions reps representatives buying_service ad_agency",
    "company": "inc llc ltd corp co group associates company lp",
    "broadcaster": "television broadcasting broadcast tv nbc cbs abc fox cw broadcasters radio fm",
    "for": "for",
    "and": "and &",
    "political": "political candidate issue",
    "direct": "direct none house_account",
    "street": "street st ave avenue road rd blvd drive dr suite ste floor box lane way pkwy nw "
    "hwy highway parkway plaza place pl circle loop pike trail terrace square broadway",
    "cable": "cable interconnect spotlight networks satellite",
    # What forms print as values, where a name could have stood.
    "stock": "cash calendar national local regional standard normal yes n a na upon on receipt "
    "confirmed approved accepted pending new open advance in of to by at per please all cia eom "
    "eoc adults households commercial general tbd various usa us co op am pm",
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
    "buying": "buy vendor buyer_order separation survey send_billing printout platform received "
    "insertion_order time_order media_buyer hiatus cpp grps rtg",
    "selling": "confirmation salesperson sales_rep account_executive billing_cycle remit co_op "
    "revenue sales_order accepted_for traffic_report",
    "log": "log logs post_log spot_times pre_log rate_card statement aging",
    "rebate": "lur luc diff difference respend audit",
    "other_trade": "hotel guest room nights arrival departure reservation labor labour "
    "parts repair plumbing technician shipping ship freight sku tenant rent patient vehicle meter "
    "employee taxpayer menu mileage warranty passenger",
}
_AIR_TIME = re.compile(
    r"(?i:advertis|adv\b|agency|agy|spots?\b|spts|station|broadcast|radio|television|tv\b"
    r"|commercials|politic|candidate|isci|daypart|air(?:ed|time)|syscode|ads?\b|campaign|announcem"
    r"|length|congress|senate|pac\b|news|cable|network|headend|espn|cnn)"
    r"|[KW][A-Z]{2,3}-(?:[AF]M|TV)|:[136][05]\b"
)
CONCEPTS = CAPTIONS | NAME_WORDS | PAGE_WORDS
BIT = {concept: 1 << index for index, concept in enumerate(CONCEPTS)}
_CAPTION_BITS = (1 << len(CAPTIONS)) - 1
_BITS_OF_TERM: Counter[str] = Counter()
for _concept, _terms in CONCEPTS.items():
    _BITS_OF_TERM.update(dict.fromkeys(_terms.split(), BIT[_concept]))
_NAMING_BITS = BIT["politics"] | BIT["agency_trade"]
_LONG_WORDS = [term for term in _BITS_OF_TERM if len(term) >= 5 and "_" not in term]
_LETTER_SPACED = re.compile(r"(?:[A-Z] ){4,}[A-Z]$")
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[#&]|\$(?!\d)")


def bits(*concepts: str) -> int:
    return sum(BIT[concept] for concept in concepts)


def speaks_of_air_time(words: Iterable[str]) -> bool:
    """Tells whether two different words of the advertising trade are among these."""
    seen: set[str] = set()
    for match in filter(None, map(_AIR_TIME.match, words)):
        seen.add(match.group().lower())
        if len(seen) > 1:
            return True
    return False


class Wording(NamedTuple):
    concepts: int  # as bits
    caption_share: float  # of its words
    unknown_words: tuple[str, ...]  # in lower case: those that are no part of a form, but of names


@lru_cache(maxsize=65536)
def concepts_in(text: str, is_ocr: bool) -> Wording:
    """Looks a text's words up in the vocabulary, two at a time where they make one term."""
    text = text.replace(" ", "") if _LETTER_SPACED.match(text) else text
    words = " ".join(_PIECE.findall(text)).lower().split()
    if is_ocr:
        words = [_respelled(word) for word in words]
    found = caption_words = index = 0
    unknown = []
    while index < len(words):
        pair = "_".join(words[index : index + 2])
        term = pair if pair in _BITS_OF_TERM else words[index]
        concepts, length = _BITS_OF_TERM.get(term, 0), term.count("_") + 1
        found |= concepts
        if concepts & _CAPTION_BITS:
            caption_words += length
        elif not concepts or concepts & _NAMING_BITS:
            unknown.append(term)
        index += length
    return Wording(found, caption_words / max(len(words), 1), tuple(unknown))


@lru_cache(maxsize=65536)
def _respelled(word: str) -> str:
    return word if word in _BITS_OF_TERM else respelled(word, _LONG_WORDS)
