from .command import DONE as DONE
from .command import REJECTED as REJECTED
from .command import Call as Call
from .command import Command as Command
from .output import print_json as print_json
from .output import say as say
from .samples import Sample as Sample
