---@meta
-- The parts of Band's protocol that the plugin reads; docs/protocol.md has all of it. A null arrives as nil.

---@class band.Failure
---@field message string Names the cause and the fix.
---@field reason? string Of a refusal.

---@class band.Cost
---@field usd? number
---@field knownUsd number
---@field tokens integer
---@field turns? integer
---@field estimated? boolean

---@class band.Participant
---@field name string
---@field kind 'person'|'agent'
---@field id string
---@field role? string
---@field session? { state: string, detail?: string }
---@field remote? { presence: string, state?: string }
---@field stopped? table

---@class band.Room
---@field id string
---@field title string
---@field folder? string
---@field hostId? string
---@field updatedAt number
---@field participants band.Participant[]
---@field state string
---@field detail? string
---@field archived boolean
---@field unread integer
---@field cost band.Cost
---@field budgets? { room?: band.BudgetUse, day?: band.BudgetUse }
---@field unverified? string
---@field worktrees? { agentId: string, name: string, path: string, hasUnlandedWork: boolean }[]

---@class band.BudgetUse
---@field limit { usd?: number, tokens?: integer }
---@field spent { usd: number, tokens: integer }
---@field reached boolean
---@field unpricedTokens? integer

---@class band.ChangedFile
---@field path string
---@field change string
---@field from? string
---@field lines? { added: integer, removed: integer }

---@class band.ChangeSummary
---@field files band.ChangedFile[]
---@field fileCount integer
---@field added integer
---@field removed integer

---@class band.Approval
---@field id string
---@field roomId string
---@field at number
---@field agent { name: string }
---@field summary string
---@field request table By its `kind`.
---@field covers? string
---@field ending? table

---@class band.Entry
---@field [string] any By its `type`.
---@field id string
---@field at number
---@field type string

---@class band.RoomView
---@field room band.Room
---@field entries band.Entry[]
---@field earlier? string
---@field later? string
---@field tasks { number: integer, subject: string, status: string, assignees: string[] }[]
---@field approvals band.Approval[]
