"""One contract, several systems. Importing this loads neither PyTorch nor TensorFlow."""

from models.contract import Model
from models.kernel import Kernel
from models.lexical import Lexical
from models.support import Support
from models.trian import Trian, Trian2018
from models.zmu import Zmu

MODELS: dict[str, Model] = {
    "trian": Trian(),
    "trian-2018": Trian2018(),
    "zmu-cnn": Zmu(framework="cnn"),
    "zmu-lstm": Zmu(framework="lstm"),
    "zmu-lstm-attention": Zmu(framework="lstm-attention"),
    "zmu-bilstm-attention": Zmu(framework="bilstm-attention"),
    "4lang": Support(),
    "lexical": Lexical(),
    "kernel": Kernel(),
}
