"""Under max_steps, a resume from the end of an epoch puts a per-epoch scheduler ahead."""

import sys
import tempfile

import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.demos.boring_classes import BoringModel


class Model(BoringModel):  # type: ignore[misc]
    def on_train_batch_start(self, batch: torch.Tensor, index: int) -> None:
        self.rate = self.trainer.optimizers[0].param_groups[0]["lr"]

    def configure_optimizers(self) -> dict[str, object]:
        optimizer = torch.optim.SGD(self.parameters(), lr=1.0)
        scheduler = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5)
        config = {"scheduler": scheduler, "interval": "epoch"}
        return {"optimizer": optimizer, "lr_scheduler": config}


QUIET = {"accelerator": "cpu", "logger": False, "enable_progress_bar": False}
options = {"max_steps": 6, "limit_train_batches": 3, "limit_val_batches": 0}
with tempfile.TemporaryDirectory() as folder:
    for checkpoint in None, f"{folder}/step=3.ckpt":
        saver = ModelCheckpoint(folder, "{step}", save_top_k=-1)
        trainer = lightning.Trainer(callbacks=[saver], **QUIET, **options)
        trainer.fit(Model(), ckpt_path=checkpoint)
observed = trainer.lightning_module.rate
print("observed rate in the second epoch:", observed)
print("expected rate in the second epoch: 0.5")
sys.exit(observed != 0.5)
