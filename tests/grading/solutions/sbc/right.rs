fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut lines = text.lines();
    while let Some(count) = lines.next() {
        let events = (0..count.parse().unwrap()).map(|_: u32| {
            let cause = lines.next().unwrap();
            let (deaths, shock) = lines.next().unwrap().split_once(' ').unwrap();
            (shock.parse::<u32>().unwrap(), deaths, cause)
        });
        let (_, deaths, cause) = events.max().unwrap();
        let verb = if deaths == "1" { "pessoa morreu" } else { "pessoas morreram" };
        println!("{deaths} {verb} por {cause}!!");
    }
}
