package main

import (
	"net/url"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/rules"
)

type object = map[string]any

// sarifOf writes a check as a SARIF 2.1.0 log.
func sarifOf(result *app.CheckResult) object {
	described, results := []object{}, []object{}
	for _, info := range rules.All() {
		described = append(described, object{
			"id": info.Name, "helpUri": info.Name.URL(),
			"shortDescription": object{"text": info.Summary}, "fullDescription": object{"text": info.Explanation},
			"defaultConfiguration": object{"level": sarifLevel(info.Level.String())},
		})
	}
	for _, d := range result.Diagnostics {
		related, fixes := []object{}, []object{}
		for i, place := range d.Related {
			related = append(related, object{"id": i, "message": sarifMessage(place.Message), "physicalLocation": sarifLocation(place.Range)})
		}
		for _, fix := range d.Fixes {
			fixes = append(fixes, sarifFix(fix))
		}
		results = append(results, object{
			"ruleId": d.Rule, "ruleIndex": slices.Index(rules.Names(), string(d.Rule)), "level": sarifLevel(d.Severity), "message": sarifMessage(withHelp(d)),
			"locations": []object{{"physicalLocation": sarifLocation(d.Range)}}, "relatedLocations": related, "fixes": fixes,
		})
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{"tool": object{"driver": object{"name": "lakepact", "rules": described}}, "columnKind": "unicodeCodePoints", "results": results}},
	}
}

func sarifLevel(severity string) string { return strings.Replace(severity, "info", "note", 1) }

// sarifMessage keeps a name such as "[a](b)" from being read as a link.
func sarifMessage(text string) object {
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return object{"text": text}
}

func sarifLocation(r app.Range) object {
	return object{
		"artifactLocation": object{"uri": (&url.URL{Path: r.File}).String()},
		"region":           object{"startLine": r.Start.Line, "startColumn": r.Start.Column, "endLine": r.End.Line, "endColumn": r.End.Column},
	}
}

// sarifFix gives a fix's edits by file.
func sarifFix(fix app.Fix) object {
	var changes []object
	byFile := map[string]object{}
	for _, edit := range fix.Edits {
		at := sarifLocation(edit.Range)
		if byFile[edit.File] == nil {
			byFile[edit.File] = object{"artifactLocation": at["artifactLocation"], "replacements": []object{}}
			changes = append(changes, byFile[edit.File])
		}
		change := byFile[edit.File]
		change["replacements"] = append(change["replacements"].([]object), object{"deletedRegion": at["region"], "insertedContent": object{"text": edit.Text}})
	}
	return object{"description": sarifMessage(fix.Title), "artifactChanges": changes}
}
