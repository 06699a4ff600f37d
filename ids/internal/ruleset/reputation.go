package ruleset

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/pinspot/pinspot/ids/internal/dataset"
)

// Without a configuration, the reputation of hosts is looked for beside the rules, under Suricata's usual names.
const (
	categoriesName = "categories.txt"
	reputationName = "reputation.list"
)

// A reputationConfig names the files of reputation.
type reputationConfig struct {
	categories, folder string
	files              []string
}

// readReputation returns the file of categories and then those of scores, or none.
func (c *config) readReputation(lists *shelf) (files []savedFile, err error) {
	r := &c.reputation
	switch {
	case r.categories == "" && len(r.files) == 0:
		return nil, nil
	case r.categories == "":
		return nil, errors.New("reputation-files needs a reputation-categories-file")
	}
	for i, name := range slices.Concat([]string{r.categories}, r.files) {
		if i > 0 && !filepath.IsAbs(name) {
			name = filepath.Join(r.folder, name)
		}
		list, err := c.readList(lists, name)
		if err != nil {
			return nil, fmt.Errorf("the reputation of hosts: %w", err)
		}
		files = append(files, savedFile{name, list})
	}
	return files, nil
}

// A library implements rule.Lists.
type library struct {
	*shelf
	configured []savedFile

	loading     sync.Mutex
	reputations map[string]*dataset.Reputation // by the folder of the rules, or "" for that of the configuration
	notes       []string
}

func (l *library) Reputation(ruleFile string) (*dataset.Reputation, error) {
	l.loading.Lock()
	defer l.loading.Unlock()
	folder, files := "", l.configured
	if files == nil {
		categories, categoriesErr := l.Read(ruleFile, categoriesName)
		scores, scoresErr := l.Read(ruleFile, reputationName)
		if err := cmp.Or(categoriesErr, scoresErr); err != nil {
			return nil, fmt.Errorf("no configuration names reputation-files, and %w", err)
		}
		folder, files = filepath.Dir(ruleFile), []savedFile{{categoriesName, categories}, {reputationName, scores}}
	}
	if l.reputations[folder] == nil {
		reputation, damage := dataset.NewReputation(files[0].Content)
		l.note(files[0].Name, damage)
		for _, file := range files[1:] {
			l.note(file.Name, reputation.Add(file.Content))
		}
		l.reputations[folder] = reputation
	}
	return l.reputations[folder], nil
}

func (l *library) note(name string, damage error) {
	if damage != nil {
		l.notes = append(l.notes, fmt.Sprintf("%s: %v; iprep goes without", name, damage))
	}
}
