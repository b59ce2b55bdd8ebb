"""Single observations from the literature, and how far a predicted diagram misses each."""

import numpy as np
import pandas as pd

from lipidlab.ternary import tables
from lipidlab.ternary.references import PHASES, X

LIQUID = ("Ld", "Lo")
EDGES = {  # the phases on the two sides of each kind of boundary
    "plait_point": (LIQUID, ("Ld+Lo",)),
    "miscibility_temperature": (LIQUID, ("Ld+Lo",)),
    "liquidus": (LIQUID, ("Ld+gel",)),
    "solidus": (("gel",), ("Ld+gel",)),
    "gel_chol_limit": (("gel",), ("Lo+gel",)),
    "lo_gel_upper": (LIQUID, ("Lo+gel",)),
}


def complete() -> pd.DataFrame:
    """Return the observations with a temperature and an exact composition. DOPC stands in for an absent lipid."""
    table = pd.read_csv(tables.DATA / "phase_observations.csv").dropna(subset=["temperature_celsius", *X])
    table = table[~table.note.str.contains("lower bound", na=False)]
    names = {"high_tm": "high", "low_tm": "low", "temperature_celsius": "celsius"}
    return table.fillna({"low_tm": "DOPC"}).rename(columns=names).reset_index(drop=True)


def miss(observation: pd.Series, x: np.ndarray, labels: np.ndarray) -> float:
    """Return the least change of mole fraction that reaches the observed phase or boundary; infinite if none does."""
    stated = LIQUID if observation.phases == "one phase" else (observation.phases,)
    away = np.abs(x - observation[X].to_numpy(float)).max(axis=1)
    sides = EDGES.get(observation.kind, (stated,))
    return max(away[np.isin(labels, [PHASES.index(name) for name in side])].min(initial=np.inf) for side in sides)
