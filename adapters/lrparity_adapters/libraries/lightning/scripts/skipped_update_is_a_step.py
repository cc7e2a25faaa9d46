"""The second batch overflows. Its update is skipped, and the scheduler steps all the same."""

import sys

import lightning
import torch
from lightning.pytorch.demos.boring_classes import BoringModel
from lightning.pytorch.plugins import MixedPrecision


class Model(BoringModel):  # type: ignore[misc]
    def training_step(self, batch: torch.Tensor, index: int) -> torch.Tensor:
        return self.layer.bias.mean() * (torch.inf if index == 1 else 1)

    def configure_optimizers(self) -> dict[str, object]:
        optimizer = torch.optim.SGD(self.parameters(), lr=1.0)
        scheduler = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5)
        config = {"scheduler": scheduler, "interval": "step"}
        return {"optimizer": optimizer, "lr_scheduler": config}


scaling = MixedPrecision("16-mixed", "cpu", torch.amp.GradScaler("cpu"))
trainer = lightning.Trainer(max_steps=2, plugins=[scaling], accelerator="cpu", barebones=True)
trainer.fit(Model())
observed = trainer.optimizers[0].param_groups[0]["lr"]
print("observed rate after one update and one overflow:", observed)
print("expected rate after one update and one overflow: 0.5")
sys.exit(observed != 0.5)
