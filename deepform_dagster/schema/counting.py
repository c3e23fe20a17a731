"""What the counting rules can say of a buy. Code uses the names, and people get the words."""

from enum import Enum


class BuyDoubt(Enum):
    """Why a buy needs review. Its name in lower case is its code in `buys.doubts`."""

    # About one of the documents that count.
    DOCUMENT_IN_REVIEW = "{document} needs review"
    LINES_ADDED = "no total was found on {document}, so its lines were added"
    NET_ONLY = "{document} gives only net dollars, so the gross is probably higher"
    WITHDRAWN = "{document} was withdrawn and not replaced"
    # About the order.
    UNKNOWN_ORDER = "which version is the latest can't be told"
    LATER_WITHDRAWN = "a later version was withdrawn"
    NO_TOTAL = "the order has no total"
    LATER_WITHOUT_TOTAL = "a version with no total may be the latest"
    LATER_NET_ONLY = "a later version gives another net total, and no gross"
    NEGATIVE_ORDER = "the order's total is negative"
    DISPUTED_CANCELLATION = "the rep and the station disagree on whether it is cancelled"
    WIDER_REP_ORDER = "an agency's order covers more stations, and only the station's own counts"
    OTHER_DAYS = "a superseded version is for other days, and may be another order"
    # About the bills.
    BILL_WITHOUT_TOTAL = "an invoice or credit has no total"
    CREDIT_WITHIN_REISSUE = "a credit was taken to be within a corrected invoice"
    CREDITS_EXCEED_INVOICES = "more was credited than the invoices on file bill"
    EQUAL_CREDITS = "two credits for one amount both count, but one may be a copy"
    TAKEN_FOR_COPY = "a bill that was taken for a copy may be a second one"
    TWO_PERIODS = "one invoice number bills two periods"
    EQUAL_INVOICES = "two invoices have the same amount and dates"
    SAME_DAYS = "two invoices bill the same days"
    # About which documents are one buy.
    MISREAD_NUMBER = "a scan's number was taken as misread"
    ONLY_FILE_TIES = "only their file ties two of its orders"
    NO_NUMBER = "it has no order number, so it may repeat another buy"
    NO_STATION = "it has no station"
    NO_SPONSOR = "it has no sponsor"
    SEVERAL_SPONSORS = "its documents name different sponsors"
    SEVERAL_STATIONS = "its documents print different stations, and may be separate buys"
    SAME_MONEY = "another buy has its sponsor and amount, and may be the same"
    SAME_NUMBER = "another buy has its number and station, and may be the same"
    SAME_NUMBER_ELSEWHERE = "another station or system filed its number, and may have the same buy"
    SIMILAR_NUMBER = "another buy has its sponsor and dates, and a scan's number may be misread"
    UNLINKED_REP_ORDER = "a rep order and a station's paper for the same days may be one buy"
    NOT_SPLIT = "it covers several stations, but no lines give their shares, so one has it all"
    SHARES_ESTIMATED = "its lines do not add up, so each station's share is an estimate"


class BuyNote(Enum):
    """What is worth knowing about a buy, but is no reason to review it."""

    JOINED_BY_FILE = "joined a document by its file and amount"
    JOINED_BY_AMOUNT = "joined a document by its sponsor, dates and amount"
    JOINED_BY_ESTIMATE = "joined a document by its sponsor, dates and estimate number"
    CONTRACT_IS_REP_ORDER = "took one of two contracts for the rep's order"
    TOLD_BY_UPLOAD = "the latest version was told by its upload day"
    OVER_INVOICED = "more was invoiced than ordered, so a later revision may not be on file"
    PARTLY_INVOICED = "no order is on file, and its invoices cover only part of the flight"
    FAILED_FILE = "a file in the same FCC folder could not be read"
    SEVERAL_FILERS = "several stations or systems filed it, and it counts once"


class Reason(Enum):
    """Why a document counts, or does not."""

    LATEST = "latest version of the order"
    CANCELS = "cancels the order"
    INVOICE = "distinct invoice"
    CREDIT = "credit"
    SUPERSEDED = "superseded by {document}"
    REPEATS = "repeats {document}"
    WITHIN_REISSUE = "already taken off in {document}"
    NO_TOTAL = "no total was found on it"
    WITHDRAWN = "withdrawn, and another version is still filed"
    UNREADABLE = "the file could not be read"
    DISCLOSURE = "a disclosure form is not a purchase"
    NO_PURCHASE = "not an order or a bill, like a makegood offer or a payment record"
    NO_AIRTIME = "nothing shows that it is for airtime; it will count if a person accepts it"
