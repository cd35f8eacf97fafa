"""Page judges, which decide how far a page is what the user wants."""

from lagotto.core import plugins
from lagotto.core.protocols import Brief, Judge
from lagotto.focus.judges.hunt import BothJudge, EitherJudge, HuntJudge
from lagotto.focus.judges.wrapping import LanguageJudge


def make_judge(brief: Brief, own: Judge | None = None) -> Judge:
    """The judge for all that the settings ask to find.

    `own` was passed in from Python. Only --match all and --language narrow what it wants.
    """
    if brief.settings.match == "all":
        judge = _for_all(brief, own or _page_judge(brief))
    else:
        judge = own or _for_any(brief, _page_judge(brief))
    return LanguageJudge(brief, judge) if brief.settings.language else judge


def _for_any(brief: Brief, judge: Judge | None) -> Judge:
    if brief.settings.hunts:
        judge = EitherJudge(brief, judge) if judge else HuntJudge(brief)
    return _with_categories(brief, judge) or HuntJudge(brief)


def _for_all(brief: Brief, judge: Judge | None) -> Judge:
    if (judge := _with_categories(brief, judge)) is None:
        return HuntJudge(brief)
    return BothJudge(brief, judge) if brief.settings.hunts else judge


def _with_categories(brief: Brief, judge: Judge | None) -> Judge | None:
    if not brief.categories:
        return judge
    from lagotto.focus.judges.categories import CategoryJudge

    return CategoryJudge(brief, judge)


def _page_judge(brief: Brief) -> Judge | None:
    settings = brief.settings
    if settings.judge:
        maker: type[Judge] = plugins.load("judges", settings.judge, {}, "judge")
        return plugins.build(maker, Judge, brief)
    if settings.topic or settings.like:
        from lagotto.focus.judges.topic import TopicJudge

        return TopicJudge(brief)
    return None
