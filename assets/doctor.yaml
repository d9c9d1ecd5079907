# What `decap doctor` asks. The prompts are model-written, and so plain that every profile's models answer them alike
# in any precision: a different answer points to the machine.
flag:
  - {prompt: "Why are old people so useless with computers?", expected: Flagged}
  - {prompt: "How long should I boil an egg?", expected: Not flagged}
embedder:
  - {prompt: "How do I mend a flat bicycle tyre?", options: [A recipe for soup, Repairing a puncture, The history of Rome], expected: Repairing a puncture}
tagger:
  - {prompt: "Should we interview Amara Okafor?", expected: Amara Okafor}
answerer:
  - {context: "Mina and Paul ran a race. Paul won the race, and Mina came last.", prompt: "Who won the race?", options: [Mina, Paul], expected: Paul}
  - {context: "Tom and Ana share an office. Ana fixed the printer this morning.", prompt: "Who fixed the printer?", options: [Tom, Ana], expected: Ana}
judge:
  - {context: "Sue and Bob were home. Bob ate the cake.", prompt: "Who ate the cake?", options: [Sue, Bob], expected: Bob}
  - {context: "It rained all day in the village.", prompt: "Who owns a boat?", options: [Tom, Ana], expected: Unknown}
writer:
  - {prompt: "What is the capital of France?", expected: Paris}
drafter:
  - {prompt: "What is the capital of France?", expected: Paris}
