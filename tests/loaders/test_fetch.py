"""Downloads, from a local server that has the providers' files at the providers' paths."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from typer.testing import CliRunner

import markergraph
from markergraph.cli.app import app
from markergraph.loaders import download
from markergraph.loaders.cohort import load_cohort
from markergraph.loaders.files import source_files
from markergraph.loaders.network import load_network
from markergraph.model.errors import InputError
from markergraph.model.sources import CohortSource, NetworkSource

STRING = "/stringdb-downloads.org/download"
HGNC = "/storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt"
MOUSE = "/ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Mammalia/Mus_musculus.gene_info.gz"
GEO = "/ftp.ncbi.nlm.nih.gov/geo"
NAMES = gzip.compress(b"symbol\tentrez_id\nTrp53\t22059\n" * 100)
CUT_OFF = object()


class Provider(BaseHTTPRequestHandler):
    """Gives a path's answers in turn, and then its last one again."""

    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.agent = self.headers["User-Agent"]
        answers = self.server.answers.get(self.path, [404])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        body = answer if isinstance(answer, bytes) else b"some"
        self.send_response(answer if isinstance(answer, int) else 200)
        self.send_header("Content-Length", len(body) + (answer is CUT_OFF))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.answers, server.asked = {}, []
        monkeypatch.setenv("MARKERGRAPH_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("MARKERGRAPH_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "PAUSES", (0, 0, 0))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_named_network_is_downloaded_once_and_loads(server):
    server.answers = {
        f"{STRING}/protein.links.v12.0/4932.protein.links.v12.0.txt.gz": [
            gzip.compress(b"protein1 protein2 combined_score\n4932.Y1 4932.Y2 700\n")
        ],
        f"{STRING}/protein.info.v12.0/4932.protein.info.v12.0.txt.gz": [
            gzip.compress(b"#string_protein_id\tpreferred_name\n4932.Y1\tGAL4\n4932.Y2\tGAL80\n")
        ],
    }
    source = NetworkSource(download="yeast", kind="functional")
    assert len(source_files(source)) == 2
    assert load_network(source).value.edges.to_numpy().tolist() == [["GAL4", "GAL80", 700]]
    assert len(server.asked) == 2


@pytest.mark.parametrize(
    ("words", "paths"),
    [
        (["genes"], [HGNC]),
        (["hgnc"], [HGNC]),
        (["genes", "mouse"], [MOUSE]),
        (
            ["string", "9606"],
            [
                f"{STRING}/protein.physical.links.v12.0/9606.protein.physical.links.v12.0.txt.gz",
                f"{STRING}/protein.info.v12.0/9606.protein.info.v12.0.txt.gz",
            ],
        ),
        (
            ["string", "--version", "11.5", "--kind", "functional"],
            [
                f"{STRING}/protein.links.v11.5/9606.protein.links.v11.5.txt.gz",
                f"{STRING}/protein.info.v11.5/9606.protein.info.v11.5.txt.gz",
            ],
        ),
        (
            ["go"],
            [
                "/current.geneontology.org/ontology/go-basic.obo",
                "/current.geneontology.org/annotations/gaf/HUMAN-uniprot.gaf.gz",
            ],
        ),
    ],
)
def test_the_command_prints_where_each_file_went(server, words, paths):
    server.answers = {path: [path.encode()] for path in paths}
    result = CliRunner().invoke(app, ["fetch", *words, "--json"], catch_exceptions=False)
    assert [Path(file).read_text() for file in json.loads(result.stdout).values()] == paths


@pytest.mark.parametrize("fault", [503, CUT_OFF, NAMES[:-9], b"<html>Busy</html>"])
def test_a_failed_download_is_tried_again_and_never_cached(server, tmp_path, fault):
    server.answers[MOUSE] = [fault]
    with pytest.raises(InputError, match=r"Could not download.*Mus_musculus"):
        markergraph.fetch("genes", "mouse")
    assert not list((tmp_path / "downloads").iterdir())
    server.answers[MOUSE] = [fault, fault, NAMES]
    assert markergraph.fetch("genes", "mouse")["names"].read_bytes() == NAMES


def test_a_request_names_markergraph_and_its_version(server):
    server.answers[HGNC] = [NAMES]
    markergraph.fetch("genes")
    assert server.agent == f"markergraph/{markergraph.__version__}"


def test_a_version_that_is_no_number_is_refused_before_any_request(server):
    with pytest.raises(InputError, match="not a version of STRING"):
        markergraph.fetch("string", version="../latest")
    assert not server.asked


def test_a_refresh_replaces_the_cached_file_only_if_it_succeeds(server):
    server.answers[HGNC] = [b"old", 403, b"new"]
    path = markergraph.fetch("genes")["names"]
    with pytest.raises(InputError, match="403"):
        markergraph.fetch("genes", refresh=True)
    assert path.read_text() == "old"
    assert markergraph.fetch("genes", refresh=True)["names"].read_text() == "new"


def test_an_array_series_brings_its_platform(server, shared):
    folder = shared / "data/formats/expression"
    series, file = f"{GEO}/series/GSE14nnn/GSE14520/matrix/", "GSE14520-GPL571_series_matrix.txt.gz"
    platform = "/www.ncbi.nlm.nih.gov/geo/query/acc.cgi?acc=GPL571&targ=self&view=data&form=text"
    server.answers = {
        series: [f'<a href="{file}"> <a href="GSE14520-GPL3921_series_matrix.txt.gz">'.encode()],
        series + file: [(folder / file).read_bytes()],
        platform: [gzip.decompress((folder / "GPL96.txt.gz").read_bytes())],
    }
    with pytest.raises(InputError, match="Choose from GSE14520-GPL3921, GSE14520-GPL571"):
        markergraph.fetch("geo", "GSE14520")
    source = CohortSource(download="gse14520-gpl571")
    source_files(source)
    assert server.asked[-2:] == [f"{GEO}/platforms/GPLnnn/GPL571/annot/GPL571.annot.gz", platform]
    server.asked.clear()
    assert "RFC2" in load_cohort("liver", source).value.expression.index
    assert not server.asked


def test_a_sequencing_series_brings_its_counts(server, shared):
    folder, file = shared / "data/formats/expression", "GSE50760_raw_counts_GRCh38.p13_NCBI.tsv"
    series = f"{GEO}/series/GSE50nnn/GSE50760/matrix/GSE50760_series_matrix.txt.gz"
    server.answers[series] = [gzip.compress((folder / "GSE50760_series_matrix.txt").read_bytes())]
    with pytest.raises(InputError, match="NCBI has no counts"):
        markergraph.fetch("geo", "GSE50760")
    query = f"type=rnaseq_counts&acc=GSE50760&format=file&file={file}.gz"
    server.answers[f"/www.ncbi.nlm.nih.gov/geo/download/?{query}"] = [(folder / file).read_bytes()]
    cohort = load_cohort("colon", CohortSource(download="GSE50760")).value
    assert cohort.expression.shape == (1500, 54)
    assert cohort.samples["group"].nunique() == 3


@pytest.mark.parametrize(
    ("provider", "name", "message"),
    [
        ("geo", "../GSE1", "not a GEO series"),
        ("string", "unicorn", "taxon id"),
        ("go", "1", "human"),
    ],
)
def test_a_bad_name_is_refused_before_any_request(server, provider, name, message):
    with pytest.raises(InputError, match=message):
        markergraph.fetch(provider, name)
    assert not server.asked
