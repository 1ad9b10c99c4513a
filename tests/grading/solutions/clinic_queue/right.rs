fn ordinal(line: &str) -> usize {
    let parts: Vec<usize> = line.split([' ', '/']).map(|part| part.parse().unwrap()).collect();
    parts[3] * 372 + parts[2] * 31 + parts[1]
}

fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut lines = text.lines();
    let today = ordinal(lines.next().unwrap());
    let (mut counts, mut blocks, mut asked) = (vec![0; 1 << 16], [0; 256], 0);
    for line in lines {
        let old = today - ordinal(line);
        let key = if old < 7 * 372 { old } else { 65_535 - old };
        if line.starts_with('1') {
            asked += 1;
            let ahead: u32 = blocks[..key / 256].iter().chain(&counts[key & !255..=key]).sum();
            println!("#{asked}: {ahead}");
        }
        counts[key] += 1;
        blocks[key / 256] += 1;
    }
}
