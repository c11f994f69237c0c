"""Write the synthetic table that `experiment=grant_review` uses by default.

Each proposal has a hidden quality on each indicator, and its experts see that with noise and a
leniency of their own. The decision weighs the first indicators most, and is noisy too.
"""

import csv
from pathlib import Path

import numpy as np

PROPOSALS, EXPERTS, FUNDED = 131, 24, 55
INDICATORS = {
    "创新性": 5,
    "科学意义": 4,
    "方案可行性": 4,
    "研究基础": 3,
    "目标明确": 2,
    "技术路线": 2,
    "应用前景": 1,
    "团队结构": 1,
    "预期成果": 1,
    "实验条件": 0,
    "经费预算": 0,
    "进度安排": 0,
}
TARGET = Path(__file__).parents[1] / "src" / "wenbench" / "data" / "samples" / "grants.csv"


def main() -> None:
    random = np.random.default_rng(0)
    overall = random.normal(0, 0.6, (PROPOSALS, 1))
    quality = overall + random.normal(0, 0.8, (PROPOSALS, len(INDICATORS)))
    merit = np.average(quality, 1, list(INDICATORS.values())) + random.normal(0, 0.15, PROPOSALS)
    funded = merit >= np.sort(merit)[-FUNDED]
    leniency = random.normal(0, 0.3, EXPERTS)
    with TARGET.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["项目编号", "专家编号", *INDICATORS, "结果"])
        for proposal in range(PROPOSALS):
            for expert in sorted(random.choice(EXPERTS, random.integers(5, 8), replace=False)):
                seen = quality[proposal] + leniency[expert] + random.normal(0, 0.6, len(INDICATORS))
                grades = ["DCBA"[step] for step in np.digitize(seen, [-1.1, -0.1, 0.9])]
                decision = "资助" if funded[proposal] else "不资助"
                table.writerow([f"SYN{proposal + 1:03}", f"E{expert + 1:02}", *grades, decision])


if __name__ == "__main__":
    main()
