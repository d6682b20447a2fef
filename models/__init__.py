"""The built-in models, by their `--model` names. Importing this loads no framework."""

from typing import get_args

from models.contract import Model
from models.kernel import Kernel
from models.lexical import Lexical
from models.support import Support
from models.trian import Trian, Trian2018
from models.zmu import Framework, Zmu, Zmu2018

MODELS: dict[str, Model] = {
    "trian": Trian(),
    "trian-2018": Trian2018(),
    **{f"zmu-{name}": Zmu(framework=name) for name in get_args(Framework)},
    **{f"zmu-2018-{name}": Zmu2018(framework=name) for name in get_args(Framework)},
    "4lang": Support(),
    "lexical": Lexical(),
    "kernel": Kernel(),
}
