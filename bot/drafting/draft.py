from bot.phases.draft import check_own, over_redefined_views, own_draft

__all__ = ["check_own", "over_redefined_views", "own_draft"]
