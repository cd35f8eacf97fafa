"""The page model: blocks, content or furniture, the page's kind, and the site's template."""
