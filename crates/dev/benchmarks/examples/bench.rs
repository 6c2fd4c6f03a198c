fn main() -> anyhow::Result<()> {
    benchmarks::main()
}
