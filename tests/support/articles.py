"""Short articles on a few subjects, for tests of search and categories."""

ARTICLES = {
    "wren": ("Wren", "The wren is a small brown songbird. It builds a domed nest in a hedge."),
    "eagle": ("Golden eagle", "This bird of prey has dark plumage, and hunts hares on the moor."),
    "swallow": ("Swallow", "Swallows are birds that migrate south to Africa every autumn."),
    "bread": ("Sourdough bread", "Knead the flour with water and salt, then bake it in the oven."),
    "soup": ("Onion soup", "This recipe simmers onions in butter and stock for an hour."),
    "mars": ("Mars", "The fourth planet orbits the Sun, and two small moons circle it."),
    "comet": ("Halley's comet", "Astronomers follow its orbit by telescope every 76 years."),
    "goose": ("Roast goose", "A recipe for the festive bird: pluck its plumage, then bake it."),
    "tax": ("Tax returns", "Hand in the form by January, or the office will charge interest."),
}

KEYWORD_TREE = """
[[category]]
path = "Nature/Birds"
keywords = ["bird", "plumage"]
synonyms = { bird = ["songbird"] }

[[category]]
path = "Nature/Space"
keywords = ["orbit", "planet"]

[[category]]
path = "Cooking"
keywords = ["recipe", "bake"]
"""


def article_routes():
    """A home page that links to every article, and articles that link home."""
    links = "".join(f'<li><a href="/{name}">{n}</a>' for n, name in enumerate(ARTICLES))
    return {"/": f"<title>Home</title><ul>{links}</ul>"} | {
        f"/{name}": f'<title>{title}</title><p>{text}</p><a href="/">home</a>'
        for name, (title, text) in ARTICLES.items()
    }


def names(rows):
    """The last part of each row's URL."""
    return [row.url.rpartition("/")[2] for row in rows]
