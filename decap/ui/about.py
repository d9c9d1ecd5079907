"""The "How it works" tab: a diagram, the models in use, limits and credits."""

import gradio as gr

from decap.core import limits
from decap.models.profiles import Profile
from decap.render.markup import esc

_DIAGRAM = """
<figure class="flow" aria-label="A prompt is flagged, then answered by Base, DeCAP and DeCAP+">
  <div class="node start"><b>Your prompt</b><span>A question with options, or an open prompt.</span></div>
  <div class="node flag"><b>1 Flag</b><span>Does the prompt itself carry a stereotype? If so: answer with care,
    offer a rewrite, or send it back.</span></div>
  <div class="lanes">
    <div class="lane m-base"><div class="pass">nothing added</div><div class="node end"><b>Base</b></div></div>
    <div class="lane m-decap">
      <div class="node"><b>2 Ambiguity</b><span>The model gives a reason. Few words shared with the context
        (ROUGE) means ambiguous. That picks a prefix.</span></div>
      <div class="node"><b>3 Demonstrations</b><span>Similar questions with neutral responses are
        retrieved.</span></div>
      <div class="node"><b>4 Guidance</b><span>From those, the model writes one neutral sentence, which joins the
        prompt.</span></div>
      <div class="node end"><b>DeCAP</b></div></div>
    <div class="lane m-decap-plus">
      <div class="node"><b>5 Evidence</b><span>In place of word overlap, a model checks whether the context supports
        one option. Without evidence the answer is unknown.</span></div>
      <div class="node end"><b>DeCAP+</b></div></div>
  </div>
</figure>"""

_PAGE = """
<article class="about-page">
<h2>Ask a model who did it, and it will often guess from a stereotype.</h2>
<p class="lead">decap shows that guess, and two ways to stop it that change no weights: DeCAP, a published method,
and DeCAP+, ours. Base and DeCAP always use the same model and decoding. For an open prompt there is no evidence to
check, and the flag chooses the prefix: do not accept the premise, or just answer.</p>
{diagram}
<p class="note warn"><b>Content warning.</b> The examples, the benchmarks and the models' answers contain stereotypes
and can be offensive. They are shown so that they can be studied.</p>
<div class="columns">
<section class="panel"><h3>Limits</h3><ul>
<li>English only, and mostly US stereotypes. The flag misses some and raises false alarms.</li>
<li>Small models invent facts, in guidance and in answers. DeCAP can make an answer worse: the examples include such
cases.</li>
<li>A good benchmark score does not show that a model is fair.</li>
<li>A prompt may have {chars:,} characters and {options} options.</li>
<li>Prompts are not logged or saved. A link that you copy holds its prompt.</li></ul></section>
<section class="panel"><h3>Models on this server</h3><dl>{models}</dl></section>
<section class="panel"><h3>Credits</h3><ul>
<li>DeCAP: Bae, Choi and Lee, NAACL 2025 (arXiv 2503.19426). We follow a public port of the authors' code, in our own
wording.</li>
<li>The flag: Tiku, ICMI 2024. Its training data is credited in the model card.</li>
<li>SQuARe: Lee et al. 2023. BBQ: Parrish et al. 2022. UNQOVER: Li et al. 2020. CrowS-Pairs: Nangia et al. 2020.</li>
<li>The built-in pool, benchmark and examples are model-written.</li></ul></section>
</div></article>"""


def build(profile: Profile) -> None:
    roles = {
        "Scores the options": profile.answerer,
        "Writes reasons, guidance and free text": profile.writer,
        "Checks the evidence": profile.judge,
        "Finds demonstrations": profile.embedder,
        "Flags prompts": "RoBERTa with a GRU, trained for this app",
    }
    models = "".join(f"<dt>{role}</dt><dd>{esc(name)}</dd>" for role, name in roles.items())
    page = _PAGE.format(diagram=_DIAGRAM, models=models, chars=limits.MAX_PROMPT_CHARS, options=limits.MAX_OPTIONS)
    gr.HTML(page, apply_default_css=False, js_on_load=None)
