from pathlib import Path
from typing import Any

import numpy as np
from django.core.management.base import CommandError, CommandParser

from core.commands import ActionCommand
from ops.evaluation.suggestions import REPORTED_SEEDS, read_graph
from recommendations.suggestions.blend import WEIGHTS_FILE
from recommendations.suggestions.fitting import fit
from recommendations.suggestions.holdout import choose_accounts


class Command(ActionCommand):
    help = "Fit the weights that blend who to follow, on a file of follows."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="follows, as import_follows reads them")
        parser.add_argument("--rounds", type=int, default=20, help="of 1,000 accounts each")
        parser.add_argument("--output", type=Path, default=WEIGHTS_FILE)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            graph, _ = read_graph(options["file"])
            spared = np.concatenate([choose_accounts(graph, seed) for seed in REPORTED_SEEDS])
            fit(graph, rounds=options["rounds"], spared=spared).save(options["output"])
        except OSError as error:
            raise CommandError(f"Cannot write {options['output']}: {error.strerror}.") from error
        self.stdout.write(f"Wrote {options['output']}.")
