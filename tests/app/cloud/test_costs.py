from benchmarks.datastore_costs import Cost, count_all


def test_bets_cost_what_the_docs_say(datastore, tmp_path):
    costs = count_all(datastore, tmp_path)
    assert costs["roulette.Spin", ""] == costs["roulette.Autoplay", "1,000 spins"] == Cost(2, 2, 2, 0)
    assert costs["mines.RevealTile", ""] == Cost(2, 1, 1, 0)
