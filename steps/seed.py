"""The stores and the seeded data."""

from ledgerline_support.common.figures import Figures
from ledgerline_support.goals.seed import survey
from ledgerline_support.goals.seed.second_seeding import SecondSeeding, seed_again
from steps.language.gherkin import vocabulary, when
from steps.language.world import World

vocabulary(
    "Seed",
    'the same SEED|the SEED "[^"]*"',
    lambda words: words.split('"')[1] if '"' in words else None,
    says='`the same SEED` as the stack has, or such as `the SEED "alpha"`',
)


@when("the stores are surveyed")
def survey_stores(world: World) -> Figures:
    """Measures the stores' versions and settings, the schema and the cached rates."""
    return survey.of_the_stores(world.stores)


@when("the seeded rows are surveyed")
def survey_seed(world: World) -> Figures:
    """Counts the seeded rows, and those that break a rule or read wrongly through the API."""
    return survey.of_the_seed(world.stack)


@when("a scratch database is seeded with {seed:Seed}, within {seconds:d} s")
def seed_scratch(world: World, seed: str | None, seconds: int) -> SecondSeeding:
    """Runs the stack's seed command on an empty database."""
    seed = world.stack.manifest.seed if seed is None else seed
    return seed_again(world.stack, world.notes, world.cleanup, seed, seconds)


@when("the seedings are compared with the stack's own")
def compare_seedings(world: World, seedings: tuple[SecondSeeding, ...]) -> Figures:
    """Counts the different manifests, digests and rows among them all, and what else they did."""
    return survey.of_seedings(world.stack, seedings)
