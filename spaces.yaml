# What `decap deploy OWNER/NAME` sets up. The Hub does not read this file: it reads the README's front matter,
# which has to agree with the first four keys.
sdk: gradio
sdk_version: 6.34.0
python_version: "3.12"
app_file: app.py

# zero-a10g is the Hub's name for ZeroGPU. Others: cpu-basic, cpu-upgrade, l4x1, a10g-large, a100-large.
hardware: zero-a10g

# Seconds without a visitor before paid hardware sleeps; -1 for never. Leave it empty on ZeroGPU and cpu-basic.
sleep_time:

# The models: gpu, cpu, light or tiny. A copy of the Space that has no GPU chooses by its memory instead.
profile: gpu

# Public settings, such as DECAP_WRITER or DECAP_MODELS. A token belongs in the Space's secrets, not here.
variables:
  GRADIO_ANALYTICS_ENABLED: "False"
  TOKENIZERS_PARALLELISM: "false"
  # On a card of 40 GB or more, this also offers the paper's flan-t5-xl. It has never been run.
  # DECAP_MODELS: default,ibm-granite/granite-3.3-2b-instruct,google/flan-t5-xl
