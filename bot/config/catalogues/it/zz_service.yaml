"⚠️ In doubt: its approver must keep or retract it": "⚠️ In dubbio: chi l’ha approvata deve mantenerla o ritrattarla"
