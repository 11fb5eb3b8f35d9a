"""A fleet may be merged in stages, by `convert --to=pprof` on each shard."""

from harness import CORPUS, CommandTest


class Shards(CommandTest):
    def assert_same_in_stages(self, files):
        shards = [f"shard-{number}.pb.gz" for number in range(3)]
        for number, shard in enumerate(shards):
            self.text("convert", "--to=pprof", "-o", shard, *files[number::len(shards)])
        at_once, in_stages = self.json(*files), self.json(*shards)
        self.assertEqual(at_once["verdict"], "findings")
        for report in at_once, in_stages:
            for finding in report["findings"]:
                del finding["verify"]  # it names the files
        self.assertEqual(in_stages["findings"], at_once["findings"])
        for key in "metric", "total", "analyzed", "samples", "runtime":
            self.assertEqual(in_stages["profile"][key], at_once["profile"][key], key)

    def test_metrics_other_than_processor_time(self):
        for name in "feed-allocs", "checkout-heap", "shipping-mutex":
            with self.subTest(name):
                recording = (CORPUS / "go" / f"{name}.pb.gz").read_bytes()
                self.assert_same_in_stages([self.write(f"host-{host}.pb.gz", recording) for host in range(5)])

    def test_hosts_with_different_problems(self):
        names = ["browse", "cart", "department", "department-de", "feed", "showroom"]
        self.assert_same_in_stages([CORPUS / "go" / f"{name}.pb.gz" for name in names])
