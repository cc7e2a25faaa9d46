"""In epochs of 3 batches, a frequency of 2 gives one step in every 3 updates."""

import sys

import lightning
import torch
from lightning.pytorch.demos.boring_classes import BoringModel


class Model(BoringModel):  # type: ignore[misc]
    def configure_optimizers(self) -> dict[str, object]:
        optimizer = torch.optim.SGD(self.parameters(), lr=1.0)
        scheduler = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5)
        config = {"scheduler": scheduler, "interval": "step", "frequency": 2}
        return {"optimizer": optimizer, "lr_scheduler": config}


trainer = lightning.Trainer(max_epochs=2, limit_train_batches=3, accelerator="cpu", barebones=True)
trainer.fit(Model())
observed = trainer.optimizers[0].param_groups[0]["lr"]
print("observed rate after six updates:", observed)
print("expected rate after six updates: 0.125")
sys.exit(observed != 0.125)
