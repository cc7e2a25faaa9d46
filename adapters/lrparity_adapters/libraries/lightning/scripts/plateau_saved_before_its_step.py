"""A resume from the end of an epoch loses the cut that its validation has caused."""

import sys
import tempfile

import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.demos.boring_classes import BoringModel


class Model(BoringModel):  # type: ignore[misc]
    def validation_step(self, batch: torch.Tensor, index: int) -> None:
        self.log("metric", float(self.global_step))  # Each is worse than the last.

    def configure_optimizers(self) -> dict[str, object]:
        optimizer = torch.optim.SGD(self.parameters(), lr=1.0)
        scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.5, patience=0)
        config = {"scheduler": scheduler, "monitor": "metric"}
        return {"optimizer": optimizer, "lr_scheduler": config}


QUIET = {"accelerator": "cpu", "logger": False, "enable_progress_bar": False}
options = {"max_epochs": 4, "limit_train_batches": 2}
with tempfile.TemporaryDirectory() as folder:
    for checkpoint in None, f"{folder}/step=4.ckpt":
        saver = ModelCheckpoint(folder, "{step}", save_top_k=-1)
        trainer = lightning.Trainer(callbacks=[saver], **QUIET, **options)
        trainer.fit(Model(), ckpt_path=checkpoint)
observed = trainer.optimizers[0].param_groups[0]["lr"]
print("observed rate after four validations:", observed)
print("expected rate after four validations: 0.125")
sys.exit(observed != 0.125)
