"""The protocols: OpenAI, and KServe V1 and V2 over REST and gRPC."""

import sys

# Importing kserve parses the command line, and would act on our flags.
_arguments, sys.argv = sys.argv, sys.argv[:1]
try:
    import kserve  # noqa: F401
finally:
    sys.argv = _arguments
