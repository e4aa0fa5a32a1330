from agentlab.report.view import View


class LaddersView(View):
    title = "Ladders"
