import pytest

from lagotto.core.settings import Settings
from lagotto.engine.aims import advice

ENGLISH = [
    *("sea birds", "desserts", "quantum physics", "RDFa markup", "café culture", "Tour de France"),
    *("Gödel, Escher, Bach", "tacos, burritos, enchiladas, quesadillas", "Los Angeles", "C++"),
    *("die casting", "solar panel installation costs", "history of São Paulo", "42"),
]
FOREIGN = [
    "Rezepte mit Huhn",
    "oiseaux de mer",
    "Seevögel",
    "Künstliche Intelligenz",
    "海鳥",
    "птицы",
]


@pytest.mark.parametrize("topic", ENGLISH)
def test_an_english_topic_gets_no_advice(topic):
    assert advice(Settings(topic=topic), ["topic"]) == []


@pytest.mark.parametrize("topic", FOREIGN)
def test_another_language_suggests_the_multilingual_model_unless_one_was_chosen(topic):
    assert "--model multilingual" in advice(Settings(topic=topic), ["topic"])[0]
    assert advice(Settings(topic=topic, model="none"), ["topic"]) == []
