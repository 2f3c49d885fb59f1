//! Tests that an option is rejected as bad usage where it could have no effect, and accepted where
//! it has one.

use crate::Shell;

#[test]
fn an_option_that_can_have_no_effect_is_bad_usage() {
    let shell = Shell::new();
    for (command, ineffective) in [
        ("convert glider -", "--all-states"),
        ("tile glider --copies 2", "--all-states"),
        ("metafy glider --live glider", "--all-states"),
        ("draw glider -o -", "--all-states"),
        ("animate glider -o - --frames 2", "--all-states"),
        ("growth glider", "--all-states"),
        ("info glider", "--rules missing"),
        ("soup", "--rules patterns"),
        ("census --seed a --soups 1", "--rules patterns"),
        ("convert glider - --format csv", "--move 1,1"),
        ("convert glider - --format csv", "--center"),
        ("convert glider - --format csv", "--generation 5"),
        ("soup --format array", "--at 3,3"),
        ("tile glider --copies 1", "--pitch 9"),
        ("population glider -g 4", "--size 400x300"),
        ("population glider -g 4", "--theme light"),
        ("draw glider -o - --region 0,0,9,9", "--ignore-ships"),
        ("animate glider -o - --frames 2 --region 0,0,9,9", "--ignore-ships"),
    ] {
        shell.run(command).exits(0);
        let option = ineffective.split(' ').next().unwrap();
        assert_eq!(
            shell.run(&format!("{command} {ineffective}")).exits(2).stderr_contains(option).out,
            ""
        );
    }
}

#[test]
fn the_same_options_are_accepted_where_they_have_an_effect() {
    let shell = Shell::new();
    for command in [
        "convert glider - --format csv --rule Life:T8,8 --move -2,-2",
        "convert glider - --format life106 --move 1,1",
        "convert glider - --rule LifeHistory --all-states",
        "soup --format csv --size 2 --rule Life:T8,8 --at 1,1",
        "population glider -g 4 -o - -o plot.png --theme light",
        "animate glider -o - --frames 2 --region 0,0,9,9 --ignore-ships --follow",
    ] {
        shell.run(command).exits(0);
    }
}

#[test]
fn a_census_takes_the_users_table_in_place_of_a_built_in_name() {
    let shell = Shell::new();
    // `Move` is also the name of a built-in rule. Under this table, every live cell dies.
    let variables = "var a={0,1}\nvar b=a\n";
    shell.write(
        "patterns/Move.table",
        &format!("n_states:2\nneighborhood:oneDimensional\n{variables}1,a,b,0"),
    );
    assert_eq!(shell.json("census --seed a --soups 1 --rule Move --rules patterns")["rule"], "B/S");
}
