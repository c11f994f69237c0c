"""TextCNN (Kim 2014): each filter's strongest response goes straight to the linear layer."""

from torch import Tensor

from wenbench.neural.network import ConvNetwork


class Cnn(ConvNetwork):
    def summarise(self, pooled: Tensor) -> Tensor:
        return pooled.squeeze(1)


NETWORK = Cnn
