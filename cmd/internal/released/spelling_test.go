package released

import (
	"fmt"
	"go/types"
	"iter"
	"strings"
)

var withoutBrackets = strings.NewReplacer("<", "", ">", "")

// spell writes the type of a subject as Go does, but with the api's names, and none for parameters.
func (a *api) spell(subject string, t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name() // byte is uint8
	case *types.Named:
		name := a.name(t, "<"+withoutBrackets.Replace(subject)+">")
		if t.TypeArgs().Len() > 0 {
			name += "[" + a.spellAll(subject+".arg", t.TypeArgs().Types()) + "]"
		}
		return name
	case *types.Pointer:
		return "*" + a.spell(subject, t.Elem())
	case *types.Slice:
		return "[]" + a.spell(subject, t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), a.spell(subject, t.Elem()))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", a.spell(subject+".key", t.Key()), a.spell(subject, t.Elem()))
	case *types.Signature:
		return a.spellSignature(subject, t)
	case *types.Interface: // in one piece, since a new method is a break too
		var methods []string
		for method := range t.Methods() {
			methods = append(methods, method.Name()+" "+a.spell(subject+"."+method.Name(), method.Type()))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	default:
		return t.String()
	}
}

func (a *api) spellSignature(subject string, t *types.Signature) string {
	text := "func(" + a.spellAll(subject+".in", typesOf(t.Params()))
	if t.Variadic() {
		text += "..."
	}
	if t.Results().Len() > 0 {
		text += ") (" + a.spellAll(subject+".out", typesOf(t.Results()))
	}
	return text + ")"
}

func (a *api) spellAll(subject string, list iter.Seq[types.Type]) string {
	var spelled []string
	for t := range list {
		spelled = append(spelled, a.spell(fmt.Sprint(subject, len(spelled)+1), t))
	}
	return strings.Join(spelled, ", ")
}

func typesOf(tuple *types.Tuple) iter.Seq[types.Type] {
	return func(yield func(types.Type) bool) {
		for variable := range tuple.Variables() {
			if !yield(variable.Type()) {
				return
			}
		}
	}
}
