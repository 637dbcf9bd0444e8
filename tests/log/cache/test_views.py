from gitstore.log import View


def keys_view(version, column):
    def update(db, key, entity):
        db.execute(f"REPLACE INTO seen ({column}) VALUES (?)", (key,))
        return []

    return View("seen", "memory", version, [f"CREATE TABLE seen ({column} PRIMARY KEY)"], update)


def test_another_version_of_a_view_rebuilds_its_tables_and_no_others(repo):
    repo.remember("a")
    repo.ws.log.facts.mark_joined("a commit")
    for version, column in ((1, "key"), (2, "name"), (1, "key")):
        rows = repo.ws.log.read(
            keys_view(version, column),
            lambda db, column=column: db.execute(f"SELECT {column} FROM seen").fetchall(),
        )
        assert rows == [("a",)]
    assert repo.ws.log.facts.is_joined("a commit")
