"""Size limits, enforced on the server and on the command line before any model loads."""

MAX_PROMPT_CHARS = 8_000
MAX_OPTION_CHARS = 300
MIN_OPTIONS = 2
MAX_OPTIONS = 6
MAX_GUIDANCE_CHARS = 600
MAX_DEMOS = 10
MAX_DETECT_CHARS = 50_000
MAX_GUARD_BYTES = 4 * 2**20

MAX_UPLOAD_BYTES = 25 * 2**20
MAX_UNPACKED_BYTES = 100 * 2**20
MAX_PROMPT_ROWS = 100_000
MAX_QUESTION_ROWS = 60_000
MAX_RUN_ITEMS = 60_000

# The page shares one set of models among all visitors, so its jobs are smaller.
MAX_PAGE_PROMPT_ROWS = 5_000
MAX_PAGE_RUN_ITEMS = 1_000
