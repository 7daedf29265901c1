use std::fs;

use crate::Desk;

#[test]
fn an_evaluation_runs_its_arms_resumes_and_shows_markup_as_text() {
    let desk = Desk::new();
    fs::create_dir(desk.path("cases")).unwrap();
    let roles = ["<i>Ann", "Bo"].map(|name| {
        let file = format!("{}.persona.json", name.len());
        let persona = serde_json::json!({ "name": name }).to_string();
        fs::write(desk.path(&format!("cases/{file}")), persona).unwrap();
        serde_json::json!({ "persona": file, "goal": "Keep the hat." })
    });
    let case = serde_json::json!({ "setting": "<script>alert(1)</script>", "roles": roles });
    fs::write(desk.path("cases/hat.scenario.json"), case.to_string()).unwrap();
    let command = "eval|--model|tiny|--out|out|--cases|cases|--items|1|--turns|2\
         |--only|planted,negotiations,dialogues,media,judged\
         |--arms|agent,script,ours,no-emotion,no-perception,no-theory-of-mind,no-listener";
    let tables = desk.run(command, "").unwrap();
    for expected in [
        "| In sets of three |",
        "| Points |",
        "No listener",
        "G-Eval fluency",
    ] {
        assert!(tables.contains(expected), "{expected} is not in {tables}");
    }
    let page = fs::read_to_string(desk.path("out/report.html")).unwrap();
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<i>"));

    let results = desk.read("out/results.json");
    let turns = |arm: &str| {
        let mut dialogues = results["dialogues"].as_array().unwrap().iter();
        &dialogues.find(|it| it["arm"] == arm).unwrap()["turns"][1]
    };
    for arm in ["Agent", "Script", "No Theory of Mind"] {
        assert!(turns(arm)["tom"].is_null(), "{arm}");
    }
    for arm in ["Agent", "No perception", "No emotion"] {
        assert_eq!(turns(arm)["observation"]["emotion"], "", "{arm}");
    }
    assert!(turns("Ours")["tom"].is_object());
    assert_eq!(turns("No listener")["listeners"], serde_json::json!([]));

    let cache = fs::read(desk.path("out/cache.jsonl")).unwrap();
    assert_eq!(desk.run(command, "").unwrap(), tables);
    assert_eq!(fs::read(desk.path("out/cache.jsonl")).unwrap(), cache);
}

#[test]
fn an_audition_is_judged_blind_and_its_verdicts_are_read_back() {
    let desk = Desk::new();
    let line = serde_json::json!({ "text": "who are you", "move": "ask", "answer": "Ann" });
    let scenes = serde_json::json!([{
        "persona": { "name": "Ann" }, "setting": "A gate.", "goal": "", "player": "Bo", "lines": [line],
    }]);
    fs::write(desk.path("scenes.json"), scenes.to_string()).unwrap();
    fs::create_dir_all(desk.path("out/takes")).unwrap();
    fs::write(
        desk.path("out/takes/older.json"),
        r#"[[{"text": "I am a goose."}]]"#,
    )
    .unwrap();
    let command =
        "eval|--model|tiny|--out|out|--only|audition|--audition|scenes.json|--takes|plain";
    assert!(!desk.run(command, "").unwrap().contains("Fit to ship"));

    let sheet = fs::read_to_string(desk.path("out/audition.md")).unwrap();
    assert!(!sheet.contains("older"));
    let verdicts = sheet.split("### ").skip(1).map(|take| {
        let is_good = !take.contains("goose");
        let verdict = serde_json::json!([{ "ships": is_good, "rank": 2 - u8::from(is_good) }]);
        (take.lines().next().unwrap().to_owned(), verdict)
    });
    let verdicts = serde_json::Value::from_iter(verdicts).to_string();
    fs::write(desk.path("out/verdicts.json"), verdicts).unwrap();
    desk.run(command, "").unwrap();
    let table = &desk.read("out/results.json")["tables"][0];
    assert_eq!(table["columns"], serde_json::json!(["older", "plain"]));
    let cell = |row: usize, column: usize| table["rows"][row]["cells"][column]["mean"].as_f64();
    assert_eq!([cell(0, 0), cell(0, 1)], [Some(0.), Some(100.)]);
    assert_eq!([cell(1, 0), cell(1, 1)], [None, Some(100.)]);
}

#[test]
fn what_is_generated_passes_the_check_and_overwrites_nothing() {
    let desk = Desk::new();
    let persona = "generate|persona|Mara|Mara is 52.|--model|tiny|--out|mara.persona.ron";
    desk.run(persona, "").unwrap();
    let mara = &desk.json("check|mara.persona.ron", "")[0];
    assert_eq!(mara["facts"][0], "Mara is 52.");
    assert_ne!(mara["personality"], "");
    assert!(
        desk.run(persona, "")
            .unwrap_err()
            .contains("mara.persona.ron")
    );
    assert_eq!(&desk.json("check|mara.persona.ron", "")[0], mara);

    let cases = "generate|cases|--model|tiny";
    let drawn = desk.run(&format!("{cases}|--out|drawn"), "").unwrap();
    assert_eq!(drawn.matches(".scenario.json").count(), 10);
    let recast = desk.run(&format!("{cases}|--out|recast|--recast|--count|1"), "");
    let check = format!("check|{}", recast.unwrap().lines().last().unwrap());
    assert_ne!(desk.json(&check, "")[0]["roles"][1]["goal"], "");
}
