from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from core.commands import ActionCommand
from moderation.offensive import training
from moderation.offensive.fitting import Examples
from moderation.offensive.model import WEIGHTS_FILE
from ops.evaluation.offensive import macro_f1, read_labelled

FOLDS = 5
THRESHOLDS = (0.3, 0.33, 0.35, 0.37, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


class Command(ActionCommand):
    help = "Train the weights that score offensive text, on a file of labelled texts."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="columns `text` and `offensive` (0 or 1)")
        parser.add_argument("--output", type=Path, default=WEIGHTS_FILE)
        parser.add_argument(
            "--cross-validate", action="store_true", help="print figures by threshold first"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            data = training.examples_of(*read_labelled(options["file"]))
            if options["cross_validate"]:
                self._cross_validate(data)
            options["output"].write_bytes(training.train(data).to_bytes())
        except OSError as error:
            raise CommandError(f"Cannot write {options['output']}: {error.strerror}.") from error
        self.stdout.write(f"Wrote {options['output']}.")

    def _cross_validate(self, data: Examples) -> None:
        scores, labels = training.cross_validated(data, FOLDS), data.targets == 1
        self.stdout.write("threshold  macro-F1  precision  recall")
        for threshold in THRESHOLDS:
            above = scores > threshold
            caught = (above & labels).sum()
            self.stdout.write(
                f"{threshold:9.2f}  {macro_f1(labels, above):8.3f}"
                f"  {caught / max(1, above.sum()):9.2f}  {caught / labels.sum():6.2f}"
            )
