"""The client's refs, commits, namespaces and tables."""

import datetime as dt
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import lakepact as lp
from lakepact import exceptions as e
from lakepact.results import Branch, PartitionField, TableField


def numbers(client, ref=None, table="t"):
    return client.query(f"SELECT n FROM {table} ORDER BY n", ref=ref)["n"].to_pylist()


def test_a_lake_that_does_not_exist_yet_is_empty(client, project):
    assert [branch.name for branch in client.get_branches()] == ["main"]
    assert not client.has_table("t") and not client.has_tag("v1") and not client.has_namespace("raw")
    assert [*client.get_tables(), *client.get_commits(), *client.get_jobs()] == []
    assert client.delete_branch("dev", if_exists=True) is False
    assert client.delete_table("t", "main", if_exists=True).name == "main"
    assert not (project / ".lakepact").exists()


@pytest.mark.parametrize(
    ("kind", "missing", "taken"),
    [("branch", e.BranchNotFoundError, e.BranchExistsError), ("tag", e.TagNotFoundError, e.TagExistsError)],
)
def test_refs(client, kind, missing, taken):
    create, get, has, rename, delete = (
        getattr(client, f"{verb}_{kind}") for verb in ("create", "get", "has", "rename", "delete")
    )
    commit = client.write("t", [{"n": 1}]).commit
    made = create("ana.one", "main")
    assert (made.name, made.hash, made.type.value) == ("ana.one", commit, kind)
    client.write("t", [{"n": 2}], mode="append")
    assert create("ana.one", "main", if_not_exists=True) == get("ana.one") == made
    with pytest.raises(taken) as raised:
        create("ana.one", "main")
    assert pickle.loads(pickle.dumps(raised.value)).reason == "ref-exists"
    with pytest.raises(taken):
        rename(made, "main")
    assert rename(made, "two").hash == commit
    assert not has("ana.one") and numbers(client, "two") == [1]
    assert delete("two") is True
    for call in (get, delete, lambda name: rename(name, "other")):
        with pytest.raises(missing):
            call("two")


def test_a_tag_does_not_pass_for_a_branch(client):
    client.create_tag("v1", "main")
    with pytest.raises(e.BranchExistsError):
        client.create_branch("v1", "main", if_not_exists=True)
    with pytest.raises(e.NotAWriteBranchRefError):
        client.write("t", [{"n": 1}], branch="v1")
    with pytest.raises(e.DeleteBranchForbiddenError):
        client.delete_branch("main")


def test_listing_branches(client):
    for name in ("ana.dev", "anabel.dev", "bo.fix"):
        client.create_branch(name, "main")
    assert [b.name for b in client.get_branches(user="ana")] == ["ana.dev"]
    assert [b.name for b in client.get_branches(name="dev", limit=5)] == ["ana.dev", "anabel.dev"]
    assert list(client.get_branches(limit=0)) == []


def test_a_branch_object_follows_its_branch_and_its_text_does_not(client):
    client.write("t", [{"n": 1}])
    dev = client.create_branch("dev", "main")
    client.write("t", [{"n": 2}], branch=dev, mode="append")
    assert numbers(client, dev) == [1, 2]
    assert numbers(client, str(dev)) == [1]
    assert numbers(client, next(client.get_commits(dev)).parent_ref) == [1]
    client.revert_table("t", source_ref=dev, into_branch=dev)
    assert numbers(client, dev) == [1]


def test_names_stay_names(client):
    client.write("--help", [{"n": 1}])
    assert client.get_table("--help").records == 1
    assert client.scan("--help").num_rows == 1
    assert not client.has_branch("--help")
    with pytest.raises(e.InvalidRefError):
        client.create_branch("--help", "main")
    with pytest.raises(e.RefNotFoundError):
        client.merge_branch("--dry-run", "main")
    with pytest.raises(ValueError, match="empty"):
        client.write("t", [{"n": 1}], branch="")


def test_merging(client):
    client.write("t", [{"n": 1}])
    for n, branch in ((2, "a"), (3, "b")):
        client.write("t", [{"n": n}], branch=client.create_branch(branch, "main"), mode="append")
    merged = client.merge_branch("a", "main", commit_message="-m", commit_properties={"by": "x=1,y=2"})
    commit = next(client.get_commits("main"))
    assert merged == Branch("main", commit.ref.hash)
    assert (commit.message, commit.properties) == ("-m", {"by": "x=1,y=2"})
    assert commit.parent_merge_ref.hash == client.get_branch("a").hash
    with pytest.raises(e.MergeConflictError) as raised:
        client.merge_branch("b", "main")
    assert (raised.value.reason, raised.value.tables) == ("conflict", ["public.t"])
    client.merge_branch("b", "main", replay=True)
    assert numbers(client) == [1, 2, 3]


def test_reverting_never_drops_or_replaces_unasked(client):
    empty = client.create_tag("empty", "main")
    first = client.write("t", [{"n": 1}]).commit
    client.write("t", [{"n": 2}], mode="replace")
    with pytest.raises(e.TableNotFoundError):
        client.revert_table("t", source_ref=empty, into_branch="main")
    with pytest.raises(e.RevertDestinationTableExistsError):
        client.revert_table("t", source_ref=first, into_branch="main", replace=False)
    assert numbers(client) == [2]


def test_commit_filters_apply_before_the_limit(client, monkeypatch):
    first = client.write("t", [{"n": 1}]).commit
    monkeypatch.setenv("LAKEPACT_AUTHOR", "anabel")
    dropped = client.delete_table(
        "t", "main", commit_body="Not needed.", commit_properties={"why": "old"}
    ).hash
    client.write("u", [{"n": 1}])

    def found(**filters):
        return [commit.ref.hash for commit in client.get_commits("main", limit=1, **filters)]

    when = next(client.get_commits(dropped)).authored_date
    assert found(filter_by_author_name="ana") == found(filter_by_message="public.t (create)") == [first]
    assert found(filter_by_message="^Drop") == found(filter_by_message="needed") == [dropped]
    assert found(filter_by_properties={"why": "old"}) == found(filter_by_parent_hash=first) == [dropped]
    assert found(filter_by_authored_date=when) == found(filter_by_table="t") == [dropped]
    assert found(filter_by_authored_date_end_at=when - dt.timedelta(microseconds=1)) == [first]
    assert found(filter_by_authored_date_start_at="2999-01-01") == found(filter_by_message="(((") == []


def test_namespaces(client):
    assert client.create_namespace("raw", "main") == client.get_namespace("raw", "main")
    with pytest.raises(e.NamespaceExistsError):
        client.create_namespace("raw", "main")
    client.create_namespace("raw", "main", if_not_exists=True)
    client.write("t", [{"n": 1}], namespace="raw")
    client.write("t", [{"n": 2}])
    assert client.query("FROM t", namespace="raw").to_pylist() == [{"n": 1}]
    assert numbers(lp.Client(namespace="raw")) == [1]
    assert [table.fqn for table in client.get_tables(filter_by_namespace="raw")] == ["raw.t"]
    with pytest.raises(e.NamespaceUnresolvedError):
        client.get_table("public.t", namespace="raw")
    with pytest.raises(e.NamespaceIsNotEmptyError):
        client.delete_namespace("raw", "main")
    client.delete_table("t", "main", namespace="raw")
    client.delete_namespace("raw", "main")
    assert [each.name for each in client.get_namespaces("main")] == ["public"]
    with pytest.raises(e.NamespaceNotFoundError):
        client.delete_namespace("raw", "main")


def test_a_table_is_created_empty_and_then_imported(client, project):
    (project / "a.csv").write_text("n,at\n1,2026-01-01 10:00:00\n2,2026-01-02 10:00:00\n")
    table = client.create_table("t", "*.csv", partitioned_by="day(at)")
    assert (table.fqn, table.records, table.partitions) == ("public.t", 0, [PartitionField("at", "day")])
    assert table.fields == [TableField(1, "n", "long", False), TableField(2, "at", "timestamp", False)]
    with pytest.raises(e.TableExistsError):
        client.create_table("t", "*.csv")
    state = client.import_data(table, project / "a.csv", detach=True)
    assert (state.rows, client.get_job(state.job_id).status.name) == (2, "COMPLETE")
    assert client.get_table("t").records == 2 and client.get_table("t").size > 0
    assert client.create_table("t", "a.csv", replace=True).records == 0
    with pytest.raises(e.RefNotFoundError):
        client.has_table("t", "nowhere")


@pytest.mark.parametrize(
    "call",
    [
        lambda client: lp.Client(profile="production"),
        lambda client: client.import_data("t", "gs://bucket/a.parquet"),
        lambda client: client.import_data("t", "a.csv", best_effort=True),
        lambda client: client.get_commits(filter="commit.author == 'x'"),
        lambda client: client.query("SELECT 1", args={"engine": "other"}),
        lambda client: client.run(strict="off"),
        lambda client: client.run(transaction="off"),
        lambda client: client.plan_table_creation("t", "a.csv"),
    ],
)
def test_what_cannot_be_honoured_is_refused(client, call):
    with pytest.raises(e.UnsupportedError):
        call(client)


def test_a_client_stays_with_its_project(project, monkeypatch):
    (project / "deep").mkdir()
    monkeypatch.chdir(project / "deep")
    client = pickle.loads(pickle.dumps(lp.Client()))
    monkeypatch.chdir(project.parent)
    monkeypatch.setenv("LAKEPACT_CATALOG", "elsewhere")
    client.write("t", [{"n": 1}])
    assert client.info().catalog == str(project / ".lakepact")
    assert [path.name for path in project.parent.iterdir()] == ["shop"]


def test_threads_share_a_client(client):
    client.write("t", [{"n": 0}])
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: client.write("t", [{"n": n}], mode="append"), range(1, 9)))
        assert list(pool.map(lambda _: numbers(client), range(4))) == [list(range(9))] * 4
