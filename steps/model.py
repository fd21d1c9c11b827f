from ledgerline_support.gherkin import then, when
from ledgerline_support.model.comparison import Comparison, compare
from ledgerline_support.world import World


@when("{count:d} sequences of up to {length:d} operations are played on the stack and on a model")
def play_sequences(world: World, count: int, length: int) -> None:
    comparison = world.keep(compare(world, world.examples(count), length))
    world.evidence.append(comparison.summary)


@then("every answer is the one that the model predicts")
def answers_match_the_model(world: World) -> None:
    world.recall(Comparison).require_agreement()
