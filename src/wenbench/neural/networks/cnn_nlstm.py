"""TextCNN for local features, then a nested LSTM for long-range context."""

from wenbench.neural.networks.cnn_lstm import CnnLstm
from wenbench.neural.recurrent import NestedLstm


class CnnNestedLstm(CnnLstm):
    reader_type = NestedLstm


NETWORK = CnnNestedLstm
