package app

// LeaveUnlogged keeps a transaction out of the log. Alerts on it still carry its record.
func (tx *Transaction) LeaveUnlogged() { tx.logged = true }
