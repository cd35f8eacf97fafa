"""Page judges, which decide how far a page is what the user wants."""

from lagotto.core import plugins
from lagotto.core.protocols import Brief, Judge


def make_judge(brief: Brief) -> Judge:
    """The judge for what the settings ask to find."""
    if brief.settings.judge:
        judge: Judge = plugins.load("judges", brief.settings.judge, {}, "judge")(brief)
        return judge
    if brief.settings.hunts:
        from lagotto.focus.judges.hunt import HuntJudge

        return HuntJudge(brief)
    from lagotto.focus.judges.topic import TopicJudge

    return TopicJudge(brief)
