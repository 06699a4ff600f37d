package app

import "testing"

func TestABorrowerSharesOneBufferAndNoRules(t *testing.T) {
	lent, kept := &Buffer{Name: "owner.lent", Ways: BothWays}, &Buffer{Name: "owner.kept", Ways: BothWays}
	owner := &Protocol{Name: "owner", Buffers: []*Buffer{lent, kept}}
	borrower := &Protocol{Name: "borrower", Borrows: []*Buffer{lent}}
	table := NewTable(borrower, owner)
	if got := table.ProtocolsOf(lent); got != owner.Only()|borrower.Only() {
		t.Errorf("the lent buffer is in %b", got)
	}
	if table.ProtocolsOf(kept).Has(borrower) || owner.WithNesting().Has(borrower) {
		t.Error("the owner's other rules apply to the borrower")
	}
}
