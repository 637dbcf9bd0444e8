from playwright.sync_api import expect

from tests.memory.review.conftest import reviewing  # noqa: F401
from tests.repos import sync_all

from .conftest import go


def test_it_has_the_list_of_tidy_with_the_evidence(team, repo, browse):
    long = "".join(f"Line {n} says the same.\n" for n in range(100)) + "word " * 600
    repo.remember("rival", "first")
    repo.remember("sizes", "Sizes are given in millimetres, never in inches.", about="README")
    repo.remember("twin", "Sizes are always given in millimetres, never in inches.")
    repo.ws.sync()
    bob = team.member("bob")
    bob.remember("rival", f"{long}early")
    repo.remember("rival", f"{long}late")
    sync_all(bob, repo)
    repo.commit(README="changed\n")
    attention = go(browse(repo), "Attention")

    chores = repo.ws.memory.tidy()
    assert [chore.kind for chore in chores] == ["conflict", "stale", "duplicate"]
    assert attention.locator(".remedy").all_inner_texts() == [
        f"{command} {effect}" for chore in chores for command, effect in chore.remedies
    ]
    conflict = attention.locator(".conflict")
    assert conflict.locator(".text").all_inner_texts() == [f"{long}late", f"{long}early"]
    assert conflict.locator("ins, del").all_inner_texts() == ["late", "early"]
    expect(conflict.locator("figcaption")).to_contain_text(["alice's text", "bob's text"])
    expect(conflict.locator(".remedy")).to_contain_text(["alice's text", "bob's text"])
    expect(attention.locator(".stale .text")).to_contain_text("Sizes are given")
    expect(attention.locator(".stale .added")).to_have_text("+changed")
    expect(attention.locator(".duplicate ins")).to_have_text("always")


def test_what_waits_for_review_has_its_own_view(reviewing, browse):  # noqa: F811
    alice, bob = reviewing
    bob.remember("new", "Not approved yet.")
    sync_all(bob, alice)
    page = browse(alice)
    expect(go(page, "Review")).to_contain_text("+Not approved yet.")
    expect(go(page, "Attention")).to_contain_text("Nothing needs attention")
