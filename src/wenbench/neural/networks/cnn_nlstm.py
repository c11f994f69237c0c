"""TextCNN for local features, then a nested LSTM for long-range context."""

from wenbench.neural.modules.recurrent import NestedLstm
from wenbench.neural.networks.cnn_lstm import CnnLstm


class CnnNestedLstm(CnnLstm):
    reader_type = NestedLstm


NETWORK = CnnNestedLstm
