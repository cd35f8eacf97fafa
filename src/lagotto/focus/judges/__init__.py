"""Page judges, which decide how far a page is what the user wants."""

from lagotto.core import plugins
from lagotto.core.protocols import Brief, Judge
from lagotto.focus.judges.hunt import EitherJudge, HuntJudge


def make_judge(brief: Brief) -> Judge:
    """The judge for all that the settings ask to find. Whatever one part wants is wanted."""
    judge = _page_judge(brief)
    if brief.settings.hunts:
        judge = EitherJudge(brief, judge) if judge else HuntJudge(brief)
    if brief.categories:
        from lagotto.focus.judges.categories import CategoryJudge

        return CategoryJudge(brief, judge)
    return judge or HuntJudge(brief)


def _page_judge(brief: Brief) -> Judge | None:
    settings = brief.settings
    if settings.judge:
        maker: type[Judge] = plugins.load("judges", settings.judge, {}, "judge")
        return plugins.build(maker, Judge, brief)
    if settings.topic or settings.like:
        from lagotto.focus.judges.topic import TopicJudge

        return TopicJudge(brief)
    return None
