"""Generated sequences, played on the stack and on a model."""

from ledgerline_support.oracle.model.comparison import Comparison, compare
from steps.language.gherkin import then, when
from steps.language.world import World


@when("{count:d} sequences of up to {length:d} operations are played on the stack and on a model")
def play_sequences(world: World, count: int, length: int) -> Comparison:
    """Plays generated payments, repeats and reads on accounts of their own."""
    comparison = compare(
        world.bank, world.stores, world.scene.examples(count), length, world.scene.fuzz_seed
    )
    world.notes.evidence.append(comparison.summary)
    return comparison


@then("every answer is the one that the model predicts")
def answers_match_the_model(world: World, comparison: Comparison) -> None:
    """A difference is shown as the shortest sequence that leads to it."""
    comparison.require_agreement()
