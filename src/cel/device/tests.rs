use super::DeviceAttribute::*;
use super::*;

/// Every selector in the recordings of the real scheduler, and its answer for [`card`].
#[rustfmt::skip]
const RECORDED: [(&str, bool); 20] = [
    (r#""speed" in device.attributes["other.example.com"] || device.driver.endsWith(".com")"#,
        true),
    (r#"cel.bind(gpu, GPU, gpu.model != "l4" && gpu.index < 2)"#, true),
    (r#"device.attributes["example.com"].numa == 0"#, true),
    ("GPU.?ecc.orValue(false)", true),
    ("GPU.ecc", true),
    (r#"GPU.firmware.isGreaterThan(semver("1.9.0"))"#, true),
    ("GPU.firmware.major() == 1", true),
    ("GPU.index % 2 == 1", true),
    ("GPU.index >= 1 && GPU.index < 3", true),
    (r#"GPU.model == "a100""#, true),
    (r#"GPU.model in ["h100", "l4"]"#, false),
    (r#"GPU.model.matches("^[ah]100$")"#, true),
    (r#"GPU.model.upperAscii().startsWith("H")"#, false),
    (r#"MEMORY.compareTo(quantity("40Gi")) >= 0"#, true),
    (r#"MEMORY.isLessThan(quantity("50G"))"#, true),
    (r#"device.driver == "gpu.example.com""#, true),
    (r#"device.driver == "gpu.example.com" && MEMORY.compareTo(quantity("40Gi")) >= 0"#, true),
    (r#"device.driver == "link.example.com""#, false),
    (r#"device.driver == "nic.example.com""#, false),
    ("has(GPU.ecc) && GPU.ecc", true),
];

fn card() -> DeviceVariable {
    let attributes = [
        ("model", String("a100".into())),
        ("example.com/numa", Int(0)),
        ("gpu.example.com/index", Int(1)),
        ("ecc", Bool(true)),
        ("blank", String("".into())),
        ("firmware", Version("1.10.0".into())),
    ];
    let capacity = [("memory", Quantity::from_value(40 << 30))];
    DeviceVariable::new("gpu.example.com", attributes, capacity, false)
}

fn compile(text: &str) -> Result<DeviceSelector, CompileError> {
    let text = (text.replace("GPU", r#"device.attributes["gpu.example.com"]"#))
        .replace("MEMORY", r#"device.capacity["gpu.example.com"].memory"#);
    DeviceSelector::compile(&text)
}

fn evaluate(text: &str) -> Result<bool, std::string::String> {
    let selector = compile(text).unwrap_or_else(|error| panic!("{text}: {error:?}"));
    selector.matches(&card())
}

#[test]
fn the_recorded_selectors_run() {
    for (text, expected) in RECORDED {
        assert_eq!(evaluate(text), Ok(expected), "{text}");
    }
}

#[test]
fn each_library_does_as_kubernetes_documents() {
    for fact in [
        "size(device.attributes['nobody.io']) == 0 && !('nobody.io' in device.attributes)",
        "has(GPU.blank) && !has(GPU.speed) && !device.allowMultipleAllocations",
        "device.attributes.map(domain, domain) == ['example.com', 'gpu.example.com']",
        "{'numa': 0} == device.attributes['example.com']",
        "MEMORY == quantity('40960Mi') && MEMORY.sub(quantity('39Gi')).asInteger() == 1073741824",
        "quantity('100m').add(quantity('200m')) == quantity('300m')",
        "quantity('50k').add(20).sub(quantity('100k')).sign() == -1 && sign(quantity('0')) == 0",
        "!quantity('1.5').isInteger() && quantity('1.5').asApproximateFloat() == 1.5",
        "isQuantity('1.3G') && !isQuantity('1,3G') && !isQuantity('200K') && !isQuantity(' 1')",
        "semver('1.2.3').minor() == 2 && semver('1.2.3').patch() == 3",
        "semver('1.0.0-rc.1').isLessThan(semver('1.0.0')) && semver('1.0.0+a') == semver('1.0.0')",
        "!isSemver('v1.0') && isSemver('v1.0', true) && semver('v01.2', true) == semver('1.2.0')",
        "'A-b'.lowerAscii().split('-').join('+') == 'a+b' && ' a '.trim().charAt(0) == 'a'",
        "'aXbX'.replace('X', '') == 'ab' && 'aXbX'.replace('X', '', 1) == 'abX'",
        "'éaéa'.indexOf('a') == 1 && 'éaéa'.indexOf('a', 2) == 3 && 'é'.indexOf('b') == -1",
        "'éaéa'.lastIndexOf('éa') == 2 && 'éaéa'.lastIndexOf('éa', 1) == 0",
        "'abc'.substring(1) == 'bc' && '%s:%d'.format(['a', 1]) == 'a:1'",
        "strings.quote('a') == '\"a\"' && ['a', 'b'].join() == 'ab'",
        "'a1b22'.find('[0-9]+') == '1' && 'ab'.find('[0-9]') == '' && matches('ab', '(?i)^A')",
        "'a1b22'.findAll('[0-9]+') == ['1', '22'] && 'a1b22'.findAll('[0-9]+', 1) == ['1']",
        "[1, 2].sum() / 2 == 1 && [].sum() == 0 && [0.5, 1.0].sum() == 1.5",
        "[2, 1].min() == 1 && ['a', 'b'].max() == 'b' && [1, 1, 2].isSorted()",
        "[1, 2, 1].indexOf(1) == 0 && [1, 2, 1].lastIndexOf(1) == 2 && [1].indexOf(3) == -1",
        "[[3], [1, 3]].flatten().distinct().sort().reverse().slice(0, 1) == [3]",
        "lists.range(3).sortBy(x, -x) == [2, 1, 0]",
        "sets.contains([1, 2], [2]) && sets.equivalent([1, 1], [1]) && !sets.intersects([1], [2])",
        "GPU.?index.optMap(i, i + 1).value() == 2 && !GPU.?speed.optMap(i, i + 1).hasValue()",
        "[1, 2].last().value() == 2 && [].first().or(optional.of(3)).value() == 3",
        "optional.unwrap([optional.none(), optional.of(1)]) == [1]",
        "[5, 6].all(i, v, v == i + 5) && GPU.exists(k, v, k == 'index' && v == 1)",
        "[5, 5].existsOne(i, v, i == 1) && [5, 6].transformList(i, v, i > 0, i + v) == [7]",
        "{'a': 1}.transformMap(k, v, v + 1) == {'a': 2}",
        "{'a': 1}.transformMapEntry(k, v, {v: k}) == {1: 'a'}",
        "cel.bind(x, 1 + 1, cel.bind(x, x * x, x) + x) == 6",
        "cel.bind(speed, GPU.speed, !has(GPU.speed) || speed > 1)",
        "[1].all(x, cel.bind(outer, x, [2].all(x, outer < x)))",
        "GPU.speed > 1 || true",
        "1 < 1.5 && 0.1 + 0.2 != 0.3",
    ] {
        assert_eq!(evaluate(fact), Ok(true), "{fact}");
    }
}

#[test]
fn errors_are_worded_as_by_cel_go() {
    for (text, message) in [
        (
            "int(GPU.model) > 1",
            "type conversion error from 'string' to 'int'",
        ),
        ("GPU.speed > 1", "no such key: speed"),
        ("device.attributes['nobody.io'].ecc", "no such key: ecc"),
        ("GPU.first == 1 && GPU.second == 2", "no such key: first"),
        ("GPU.firmware == '1.10.0'", "no such overload"),
        ("GPU.model > 1", "no such overload"),
        ("GPU.index + 0.5 > 1.0", "no such overload"),
        ("1 / (GPU.index - 1) == 0", "division by zero"),
        ("[1][GPU.index] == 0", "index out of bounds: 1"),
        (
            "semver('1.2').major() == 1",
            "No Major.Minor.Patch elements found",
        ),
        (
            "quantity('1.5').asInteger() == 1",
            "cannot convert value to integer",
        ),
        (
            "GPU.index",
            "CEL result of type int could not be converted to bool: unsupported type conversion \
             from 'int' to bool",
        ),
    ] {
        assert_eq!(evaluate(text), Err(message.to_owned()), "{text}");
    }
    let flawed = DeviceVariable::new("a.io", [("v", Version("1".into()))], [], false);
    let error = compile("true").unwrap().matches(&flawed).unwrap_err();
    assert!(error.starts_with("attribute v: parse semantic version"));
}

#[test]
fn no_function_outgrows_the_budget() {
    let grown = |step: &str| (0..25).fold("'aaaaaaaa'".to_owned(), |it, _| step.replace('$', &it));
    for text in [
        grown("$.replace('', 'aaaaaaaa')") + " == ''",
        grown("strings.quote($)") + " == ''",
        grown("$.split('').join('aaaaaaaa')") + " == ''",
        "size(lists.range(999999999)) == 0".to_owned(),
        "size(lists.range(9999).distinct()) == 0".to_owned(),
        "sets.contains(lists.range(9999), lists.range(9999))".to_owned(),
        "lists.range(999).map(i, 'aaaaaaaa').join().matches('(a{99}){99}b')".to_owned(),
    ] {
        let error = evaluate(&text).unwrap_err();
        assert!(error.ends_with("cost limit exceeded"), "{text}: {error}");
    }
}

#[test]
fn a_selector_that_cannot_compile_says_where_and_whether_kubernetes_takes_it() {
    for (text, words, place, is_unsupported) in [
        ("device.atributes.a.b", "unknown field", "atributes", false),
        ("skip()", "unknown function", "skip", false),
        (
            "device.driver",
            "must evaluate to bool",
            "device.driver",
            false,
        ),
        (
            "device.capacity.a.b > 1",
            "no matching overload",
            ">",
            false,
        ),
        (
            "device.capacity.a.b == '1'",
            "no matching overload",
            "==",
            false,
        ),
        ("cel.bind(1, 2, true)", "wrong arguments", "cel.bind", false),
        ("'a'.matches('[')", "error parsing regexp", "[", false),
        (r"'a'.matches(r'\pL')", "error parsing regexp", r"\pL", true),
        ("isIP(device.driver)", "IP and CIDR functions", "isIP", true),
        (
            "format.uri().validate('a').hasValue()",
            "formats",
            "validate",
            true,
        ),
    ] {
        let error = compile(text).unwrap_err();
        assert!(error.message.contains(words), "{text}: {error:?}");
        let found = (&text[error.range], error.is_unsupported);
        assert_eq!(found, (place, is_unsupported), "{text}");
    }
}

#[test]
fn a_selector_shows_the_values_that_it_mentions() {
    let selector = compile(
        "device.driver != '' && cel.bind(g, GPU, g.model == 'l4' || g.?firmware.hasValue()) && \
         'speed' in device.attributes['nic.io'] && MEMORY.isInteger() && GPU['model'] != ''",
    );
    let reads = selector.unwrap().reads(&card());
    let reads = reads.iter().map(|it| (&*it.name, it.value.as_deref()));
    assert_eq!(
        Vec::from_iter(reads),
        [
            ("driver", Some("\"gpu.example.com\"")),
            ("model", Some("\"a100\"")),
            ("firmware", Some("1.10.0")),
            ("nic.io/speed", None),
            ("memory", Some("40Gi")),
        ]
    );
}
