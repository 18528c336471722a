import pytest

from gatebot.core.status import Status, classify

STATUSES = {
    Status.WAITING: (
        *("", "hmm", "in_progress", "wartet", "awaiting_owner", "PendingReview", "ready-for-review"),
        *("not_approved", "Not yet published", "unapproved", "un-approved", "hasn't launched", "done?"),
        *("approved_content_awaiting_launch", "will be published", "launched if approved", "draft_complete"),
        *("sent_to_owner", "Posted for approval", "sent for sign-off", "on hold for the owner", "go-live"),
    ),
    Status.DRAFT: ("draft", "Drafting", "WIP", "draft_v2"),
    Status.IDLE: ("approved", "APPROVED_BY_OWNER", "shelved_by_human", "rejected", "on hold", "paused"),
    Status.FINISHED: ("done", "Done ✅", "approvedLaunched", "published_to_blog", "posted_and_archived"),
    Status.CANCELLED: ("canceled", "Cancelled.", "withdrawn", "approved_then_abandoned"),
    Status.CLOSED: ("closed", "archived", "launched_then_cancelled"),
    Status.FAILED: ("failed", "launch_failed", "approved, FAILED"),
}


@pytest.mark.parametrize(
    ("status", "meaning"),
    [(status, meaning) for meaning, statuses in STATUSES.items() for status in statuses],
)
def test_a_status_is_read_word_by_word_and_doubt_asks_the_owner(status, meaning):
    assert classify(status) is meaning
